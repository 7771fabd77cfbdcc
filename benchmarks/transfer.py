"""Time training and batch inference from files to files, beside the same networks on stock MONAI components."""

import argparse
import logging
import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import torch
from monai import transforms as T
from monai.data import CacheDataset, DataLoader, Dataset
from monai.engines import SupervisedEvaluator, SupervisedTrainer
from monai.losses import DiceCELoss
from monai.visualize import GradCAM

from benchmarks.harness import compare, run_bundle, speedup
from monai_adam.data import list_images, list_labelled_cases
from monai_adam.engines.runtime import DTYPES, choose_device, fastest_precision
from monai_adam.networks import Classifier, UNet
from monai_adam.transforms import HeatmapToBoxes, LoadImage2D

SIZE, BATCH, STEPS = 224, 8, 40
DEVICE = choose_device("auto")
DTYPE = DTYPES[fastest_precision(DEVICE)]
NETWORKS = {"segmentation": UNet, "classification": Classifier}


class Stock(torch.nn.Module):
    """MONAI's engines cast on CUDA only; this gives them our precision everywhere."""

    def __init__(self, task):
        super().__init__()
        self.network = NETWORKS[task](["a"], "resnet18").to(DEVICE)

    def forward(self, images):
        with torch.autocast(DEVICE.type, DTYPE, enabled=torch.float32 != DTYPE):
            output = self.network(images.as_tensor())
        return getattr(output, "logits", output).float()


def loading(keys):
    first_channel = T.Lambdad(keys, lambda image: image[:1])
    return [
        T.LoadImaged(keys, ensure_channel_first=True),
        first_channel,
        T.ScaleIntensityd(keys),
        T.Resized(keys, (SIZE, SIZE)),
    ]


def stock_training(task, root, dataset_class):
    keys = ["image", "label"] if task == "segmentation" else ["image"]
    augmenting = [
        T.Rand2DElasticd(keys, (56, 56), (1, 2), prob=1, rotate_range=0.15, translate_range=11, scale_range=0.1)
        if task == "segmentation"
        else T.RandAffined(
            keys,
            prob=1,
            rotate_range=0.15,
            translate_range=11,
            scale_range=0.1,
            spatial_size=(SIZE, SIZE),
            cache_grid=True,
        ),
        T.RandScaleIntensityd("image", 0.15, prob=1),
        T.RandAdjustContrastd("image", 1, (0.75, 1.35)),
    ]
    table = pd.read_csv(root / f"{task}.csv").query("split == 'train'")
    rows = [
        {"image": row.image, "label": row.label if task == "segmentation" else np.float32([row.label])}
        for row in table.itertuples()
    ]

    def job():
        network, dataset = Stock(task), dataset_class(rows, T.Compose(loading(keys) + augmenting))
        loader = DataLoader(
            dataset, batch_size=BATCH, sampler=torch.utils.data.RandomSampler(dataset, num_samples=BATCH * STEPS)
        )
        loss = DiceCELoss(sigmoid=True) if task == "segmentation" else torch.nn.BCEWithLogitsLoss()
        SupervisedTrainer(
            DEVICE, 1, loader, network, torch.optim.AdamW(network.parameters()), loss, decollate=False
        ).run()
        torch.save(network.state_dict(), root / "stock.pt")

    return job


def stock_inference(task, root):
    """Masks at the source's size; or scores, and boxes from Grad-CAM."""
    preprocessing = T.Compose(loading(["image"]))
    loader = DataLoader(
        Dataset([{"image": path} for path in pd.read_csv(root / f"{task}.csv")["image"]], preprocessing),
        batch_size=BATCH,
    )

    source_size = LoadImage2D()(loader.dataset.data[0]["image"]).shape[1:]

    def segment():
        saving = [
            T.Resized("pred", source_size, mode="bilinear"),
            T.AsDiscreted("pred", threshold=0),
            T.SaveImaged(
                "pred",
                output_dir=root / "stock",
                output_ext=".png",
                output_dtype=np.uint8,
                resample=False,
                print_log=False,
            ),
        ]
        SupervisedEvaluator(DEVICE, loader, Stock(task), postprocessing=T.Compose(saving)).run()

    def classify():
        network, rows = Stock(task).eval(), []
        network.network.encoder.requires_grad_(False).model.layer4[-1].requires_grad_()  # a short backward pass
        cam = GradCAM(network, "network.encoder.model.layer4")
        for batch in loader:
            logits, features, gradients = cam.nn_module(batch["image"].to(DEVICE), class_idx=0)  # one pass gives both
            maps = (
                (gradients[-1].mean(dim=(2, 3), keepdim=True) * features[-1]).sum(dim=1, keepdim=True).detach().float()
            )
            for logit, heatmap in zip(logits.tolist(), maps, strict=True):
                rows += [(*logit, *box) for box in HeatmapToBoxes(max_boxes=2)(heatmap, source_size)]
        pd.DataFrame(rows).to_csv(root / "stock.csv")

    return segment if task == "segmentation" else classify


def our_training(task, root):
    def job():
        with tempfile.TemporaryDirectory() as output:
            settings = {
                "epochs": 1,
                "steps_per_epoch": STEPS,
                "batch_size": BATCH,
                "image_size": SIZE,
                "init_weights": "random",
            }
            shots = len(list_labelled_cases(root, root / f"{task}.csv", "").split("train"))  # so, no validation
            run_bundle(
                f"adam_{task}",
                ["cpu"],
                dataset_dir=root,
                datalist=root / f"{task}.csv",
                output_dir=output,
                shots=shots,
                **settings,
            )
            Path(output, "model.pt").replace(root / f"{task}.pt")

    return job


def our_inference(task, root):
    options = {"overlays": False} if task == "classification" else {}
    data = {"dataset_dir": root, "datalist": root / f"{task}.csv", "checkpoint": root / f"{task}.pt"}
    return partial(run_bundle, f"adam_{task}", config="inference", batch_size=BATCH, **data, **options)


def quietly(side, *arguments):
    logging.disable(logging.WARNING)
    return side(*arguments)


def write_task_files(images, root, count):
    """``count`` links to the images, with made-up masks and labels: only the time counts."""
    files, rows = list(list_images(images)), []
    for at in range(count):
        (image := root / f"{at}{Path(files[at % len(files)]).suffix}").symlink_to(files[at % len(files)])
        pixels = LoadImage2D(1)(image)[0].numpy()
        cv2.imwrite(mask := str(root / f"mask{at}.png"), (cv2.blur(pixels, (99, 99)) < pixels.mean()) * np.uint8(255))
        rows.append({"image": image, "split": "train", "segmentation": mask, "classification": at % 2})
    for task in NETWORKS:
        pd.DataFrame(rows).rename(columns={task: "label"})[["image", "split", "label"]].to_csv(
            root / f"{task}.csv", index=False
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", help="a folder of large images of one size")
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--tasks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    arguments = parser.parse_args()
    os.environ["TQDM_DISABLE"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        write_task_files(arguments.images, root := Path(scratch), arguments.count)
        for task in arguments.tasks:
            jobs = {
                "training": {
                    "Dataset": (stock_training, task, root, Dataset),
                    "CacheDataset": (stock_training, task, root, CacheDataset),
                    "ours": (our_training, task, root),
                },
                "inference": {"Dataset": (stock_inference, task, root), "ours": (our_inference, task, root)},
            }
            for job, sides in jobs.items():
                results = compare({name: partial(quietly, *side) for name, side in sides.items()}, arguments.rounds)
                figures = (
                    f"{name} {statistics.median(seconds):.1f} s ({speedup(results, 'ours', name):.2f}x)"
                    for name, (seconds, _) in results.items()
                )
                print(f"{task} {job}, {DTYPE}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
