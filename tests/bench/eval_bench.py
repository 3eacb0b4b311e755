"""Time `rlens eval` beside pycocotools and faster-coco-eval, on 5,000 images with 500,000 predictions.

usage: eval_bench.py RLENS FOLDER [RUNS]

Each time runs from the files to the twelve figures. Starting Python and importing are not counted.
"""

import contextlib
import io
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from faster_coco_eval import COCO as FasterCoco
from faster_coco_eval import COCOeval_faster
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

IMAGES, CLASSES, PREDICTIONS_ON_IMAGE = 5000, 80, 100
WIDTH, HEIGHT = 640, 480


def random_box(dice: random.Random) -> list[float]:
    width, height = (min(dice.lognormvariate(4.2, 0.8), side - 1) for side in (WIDTH, HEIGHT))
    return [dice.uniform(0, WIDTH - width), dice.uniform(0, HEIGHT - height), width, height]


def write_data(rlens: str, folder: Path) -> None:
    """As in COCO's val2017: about seven boxes in an image, of a few classes, some far commoner than others."""
    dice = random.Random(1)
    (folder / "coco").mkdir(parents=True)
    picture = io.BytesIO()
    Image.new("L", (WIDTH, HEIGHT)).save(picture, "PNG")
    images, labels, predictions = [], list[dict[str, object]](), []
    for image_id in range(1, IMAGES + 1):
        images.append({"id": image_id, "file_name": f"{image_id}.png", "width": WIDTH, "height": HEIGHT})
        (folder / "coco" / f"{image_id}.png").write_bytes(picture.getvalue())
        present = dice.choices(range(1, CLASSES + 1), [1 / rank for rank in range(1, CLASSES + 1)], k=3)
        objects = [(dice.choice(present), [round(v, 2) for v in random_box(dice)]) for _ in range(dice.randint(1, 14))]
        for category, box in objects:
            labels.append(
                {"id": len(labels) + 1, "image_id": image_id, "category_id": category, "bbox": box}
                | {"area": round(box[2] * box[3] * 0.6), "iscrowd": int(dice.random() < 0.01)}
            )
        for rank in range(PREDICTIONS_ON_IMAGE):
            category, box = objects[rank % len(objects)]
            is_first = rank < len(objects)
            slack = 0.06 if is_first else 0.3
            x, y, width, height = (v + dice.gauss(0, slack) * side for v, side in zip(box, box[2:] * 2, strict=True))
            box = [x, y, abs(width), abs(height)] if rank < 40 else random_box(dice)
            if dice.random() > (0.9 if is_first else 0.5):
                category = dice.randint(1, CLASSES)
            score = dice.random() ** (0.5 if is_first else 8)
            predictions.append(
                {"image_id": image_id, "category_id": category}
                | {"bbox": [round(v, 3) for v in box], "score": round(score, 5)}
            )
    categories = [{"id": each, "name": f"class {each}"} for each in range(1, CLASSES + 1)]
    (folder / "coco/val.json").write_text(
        json.dumps({"images": images, "annotations": labels, "categories": categories})
    )
    (folder / "results.json").write_text(json.dumps(predictions))
    subprocess.run([rlens, "import", folder / "coco", "-o", folder / "records"], check=True, capture_output=True)


def by_rlens(rlens: str, folder: Path) -> list[float]:
    command = [rlens, "eval", f"{folder}/records", "--predictions", f"{folder}/results.json", "--json", "--no-cache"]
    return list(json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["metrics"].values())


def by_peer(dataset: type, evaluator: type, folder: Path) -> list[float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = dataset(f"{folder}/coco/val.json")
        evaluation = evaluator(truth, truth.loadRes(f"{folder}/results.json"), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return list(evaluation.stats[:12])


def main(rlens: str, path: str, runs: str = "3") -> None:
    folder = Path(path)
    if not (folder / "records").exists():
        write_data(rlens, folder)
    rivals: dict[str, Callable[[], list[float]]] = {
        "rlens": lambda: by_rlens(rlens, folder),
        "pycocotools": lambda: by_peer(COCO, COCOeval, folder),
        "faster-coco-eval": lambda: by_peer(FasterCoco, COCOeval_faster, folder),
    }
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    figures = {}
    for _ in range(int(runs)):
        for name, evaluate in rivals.items():
            started = time.perf_counter()
            figures[name] = evaluate()
            seconds[name].append(time.perf_counter() - started)
    for name in rivals:
        difference = max(abs(a - b) for a, b in zip(figures[name], figures["pycocotools"], strict=True))
        print(f"{name:17} {statistics.median(seconds[name]):6.2f} s   differs from pycocotools by {difference:.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
