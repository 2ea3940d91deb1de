"""Where to look for the cause of each finding."""

from voxgauge.result import FindingCode

ADVICE: dict[FindingCode, str] = {
    "one_way": "Check NAT, firewalls and the addresses in the SDP, and whether a phone was muted.",
    "leg_lost": "Check what happened then: a re-INVITE, a transfer, or a NAT binding that expired.",
    "talker_echo": "The cause is at that channel's end: a speakerphone, a headset or a hybrid.",
    "drowned": "Listen for wind, machines or a fault on the line at this party's end.",
    "level_drop": "Check gain control, a transfer to another trunk, or a microphone that moved.",
    "wrong_speed": "The recorder probably wrote the wrong sample rate, as after a change of codec.",
    "too_quiet": "Check the microphone's gain and the gains along the path.",
    "too_loud": "Check the microphone's gain and the gains along the path.",
}
