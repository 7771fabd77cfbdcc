import pytest
import torch

from benchmarks.plain_agxnet import PlainAGXNet, balanced_loss
from monai_adam.errors import InputError
from monai_adam.losses import AGXNetLoss, BalancedBCELoss, PlacementLoss
from monai_adam.networks import AGXNet, Backbone, TrainedModel, load_model, save_backbone

NAMES = list("abc"), list("uvwxy")


def test_outputs_losses_and_gradients_match_the_papers_formulas():
    ours, plain = AGXNet(*NAMES, "test_resnet", beta=0.7), PlainAGXNet(3, 5, "test_resnet", channels=1, beta=0.7)
    pairs = [(ours.encoder, ours.head, plain.observation, plain.classifier)]
    pairs += [(ours.anatomy_encoder, ours.anatomy_head, plain.anatomy, plain.anatomy_classifier)]
    for encoder, head, plain_encoder, classifier in pairs:
        encoder.model.load_state_dict(plain_encoder.state_dict())
        head.layers[0].weight.data, head.bias.data = (
            classifier.weight.data[..., None, None].clone(),
            classifier.bias.data.clone(),
        )
    images, present = torch.rand(4, 1, 96, 128), (torch.rand(4, 5, 3) < 0.2).float()
    positive, abnormal, shares = present.amax(dim=1), present.amax(dim=2), (torch.rand(3), torch.rand(5))
    assert 0 < positive.mean() < 1

    output = ours(images, present)
    terms = AGXNetLoss(*shares)(output, {"label": 2 * positive - 1, "abnormal": abnormal})
    logits, anatomy_logits = plain(ours.encoder.normalize(images), present)
    expected = balanced_loss(logits, positive, shares[0])
    torch.testing.assert_close((output.logits, output.anatomy_logits), (logits, anatomy_logits))
    torch.testing.assert_close(terms["loss"], expected + balanced_loss(anatomy_logits, abnormal, shares[1]))

    terms["observation"].backward()
    expected.backward()
    feedback = plain.anatomy.conv1[0].weight.grad
    assert feedback.abs().max() > 1e-5
    torch.testing.assert_close(ours.anatomy_encoder.model.conv1[0].weight.grad, feedback, atol=1e-5, rtol=1e-2)


@pytest.mark.parametrize("pooling", ["mean", "logsumexp"])
def test_the_report_never_reaches_a_score_outside_training(pooling):
    network = AGXNet(*NAMES, "test_resnet", beta=1, pooling=pooling)
    for weight in (*network.head.parameters(), *network.anatomy_head.parameters()):
        torch.nn.init.normal_(weight)
    images, present = torch.rand(2, 1, 64, 64), torch.zeros(2, 5, 3)
    present[:, 0, 0] = 1
    changed = network(images, present).logits != network(images).logits
    assert changed[:, 0].all() and not changed[:, 1:].any()
    assert torch.equal(network.eval()(images, present).logits, network(images).logits)


@pytest.mark.parametrize(("backbone", "side"), [("densenet121", 4), ("test_convnext", 4), ("test_vit", 4)])
def test_fine_maps_on_each_family(backbone, side):
    output = AGXNet(*NAMES, backbone, shared_trunk=True, fine_maps=True)(torch.rand(2, 1, 64, 64))
    assert output.maps.shape == (2, 3, side, side) and output.anatomy_maps.shape == (2, 5, side, side)


def test_each_encoder_takes_its_own_first_weights(tmp_path):
    backbone = Backbone("test_resnet")
    save_backbone(backbone, tmp_path / "model.pt", view_size=32)
    network = AGXNet(*NAMES, "test_resnet", anatomy_weights=tmp_path / "model.pt")
    assert torch.equal(network.anatomy_encoder.model.conv1[0].weight, backbone.model.conv1[0].weight)
    assert not torch.equal(network.encoder.model.conv1[0].weight, backbone.model.conv1[0].weight)
    with pytest.raises(InputError, match="shared_trunk"):
        AGXNet(*NAMES, "test_resnet", anatomy_weights=tmp_path / "model.pt", shared_trunk=True)


def test_priors_follow_the_reports_and_are_saved(tmp_path):
    atlas, counts = torch.zeros(5, 32, 32), torch.zeros(5, 3)
    atlas[0, :8, :8], counts[0, 0], counts[4, 1] = 1, 50, 50
    network = AGXNet(*NAMES, "test_resnet", pooling="logsumexp").set_priors(counts, atlas)
    TrainedModel(network, 128, 160).save(tmp_path / "model.pt")
    maps = load_model(tmp_path / "model.pt").network(torch.rand(1, 1, 128, 128)).maps[0]
    assert maps[0].flatten().softmax(0)[0] > 0.9
    assert maps[1:].abs().max() < 1e-5  # a region with no place, and no region at all
    with pytest.raises(InputError, match="for agxnet, not for segmentation"):
        load_model(tmp_path / "model.pt", "segmentation")


def test_placement_is_the_log_of_the_share_inside():
    maps, places = torch.randn(2, 2, 4, 4), torch.zeros(2, 2, 8, 8)
    places[0, 1, :4] = 1
    inside = maps[0, 1].flatten().softmax(0)[:8].sum()
    assert PlacementLoss()(maps, places) == pytest.approx(-(inside + 1e-3 * (1 - inside)).log().item() / 2, rel=1e-4)


def test_balancing_evens_out_the_two_sides_and_passes_over_nan():
    labels = torch.tensor([[1.0], [0], [-1], [0], [torch.nan]])
    for equalize, total in ((False, 0.375), (True, 1)):
        logits = torch.zeros(5, 1, requires_grad=True)
        BalancedBCELoss(torch.tensor([0.25]), equalize)(logits, labels).backward()
        assert logits.grad.sum() == pytest.approx(0, abs=1e-7) and logits.grad[4] == 0
        assert logits.grad.abs().sum() == pytest.approx(total * 0.5 * 4 / 5)
