import pytest
import torch

from voxgauge.training.networks.descent import Muon


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_muon_follows_pytorchs(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.ones(shape)) for _ in range(2))
    optimisers = (
        Muon([ours], 0.01, 0.05),
        torch.optim.Muon([theirs], 0.01, 0.05, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(5):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - 1).norm()
