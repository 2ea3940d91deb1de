"""Says so when a leg's packets and its sound tell different stories."""

from voxgauge.capture.emodel import BANDS, mos_of
from voxgauge.capture.network import Network

# The two estimates differ by up to about 0.8 on calls whose only fault is the network's.
LEAST_DISAGREEMENT_MOS = 1.0
NEGLIGIBLE_LOSS_SHARE = 0.01


def disagreement(network: Network, mos: float | None, cause: str | None, scale: str) -> str | None:
    """`mos`, `cause` and `scale` are those of the leg's result."""
    if mos is None or network.r_factor is None or scale not in BANDS:
        return None
    difference = mos - mos_of(network.r_factor, scale)
    is_clean = network.loss_share < NEGLIGIBLE_LOSS_SHARE
    loss = f"{network.loss_share:.1%} of the packets were lost or late"
    if difference <= -LEAST_DISAGREEMENT_MOS:
        poor = f"({cause})" if cause else "(for no one cause)"
        if is_clean:
            return (
                f"the packets arrived well, but the speech is poor {poor}: the damage was done "
                "before it was sent on this hop"
            )
        return f"{loss}, but the speech is worse than that explains {poor}"
    if difference >= LEAST_DISAGREEMENT_MOS and not is_clean:
        return (
            f"{loss}, but the speech suffered less than the E-model expects: the losses fell in "
            "pauses, or were concealed well"
        )
    return None
