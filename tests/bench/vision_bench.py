"""Time the vision model's pass in `rlens` beside PyTorch and ONNX Runtime, on the same pixels and cores.

usage: vision_bench.py RLENS FOLDER WIDTH HEIGHT

FOLDER holds JPEG images and their COCO annotations. WIDTH and HEIGHT are the size at which RecordLens looks at them.
Each tool is timed on 32 images, three times in turn, and its best time is scaled to the whole folder. Starting up is
not counted. `rlens` decodes and scales the images. The others get them ready, and share the cores in the faster of two
ways. The whole job is timed once, from its start to its end.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from PIL import Image
from transformers import AutoModel

CORES, TIMED = len(os.sched_getaffinity(0)), 32
Embed = Callable[[np.ndarray], object]


def pixels_of(files: list[Path], size: tuple[int, int]) -> np.ndarray:
    images = np.stack([np.asarray(Image.open(file).convert("RGB").resize(size)) for file in files[:TIMED]]) / 255
    return ((images - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(0, 3, 1, 2).astype("f4", order="C")


def seconds_for_one(make: Callable[[int], Embed], pixels: np.ndarray) -> float:
    """With all cores on each image, or with an image on each core."""
    times = []
    for threads in {CORES, 1}:
        embed = make(threads)
        with ThreadPoolExecutor(CORES // threads) as pool:
            list(pool.map(embed, pixels[:CORES, None]))
            start = time.perf_counter()
            list(pool.map(embed, pixels[:, None]))
            times.append((time.perf_counter() - start) / len(pixels))
    return min(times)


def main(rlens: str, folder: Path, size: tuple[int, int], scratch: Path) -> None:
    files = sorted(folder.rglob("*.jpg"))
    model = AutoModel.from_pretrained("facebook/dinov2-small").requires_grad_(False)
    pixels = pixels_of(files, size)
    exported = str(scratch / "model.onnx")
    torch.onnx.export(model, (torch.from_numpy(pixels[:1]),), exported, input_names=["pixels"], dynamo=False)

    def pytorch(threads: int) -> Embed:
        torch.set_num_threads(threads)
        return lambda image: model(torch.from_numpy(image))

    def onnx(threads: int) -> Embed:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(exported, options)
        return lambda image: session.run(None, {"pixels": image})

    def run(*words: str | Path) -> float:
        start = time.perf_counter()
        subprocess.run([rlens, *words], check=True, capture_output=True)
        return time.perf_counter() - start

    records = scratch / "records"
    run("import", folder, "-o", records)
    for count in (CORES, CORES + TIMED):
        run("export", records, "--where", f"record < {count}", "-o", scratch / str(count))
    large = (560, round(560 * size[1] / size[0] / 14) * 14)

    def look_at(count: int) -> float:
        return run("similar", scratch / str(count), "--record", "0", "--no-cache")

    start_up = min(look_at(CORES) for _ in range(3))
    timers: dict[str, Callable[[], float]] = {
        "rlens": lambda: (look_at(CORES + TIMED) - start_up) / TIMED,
        f"PyTorch {torch.__version__}": lambda: seconds_for_one(pytorch, pixels),
        f"ONNX Runtime {onnxruntime.__version__}": lambda: seconds_for_one(onnx, pixels),
        f"PyTorch at {large}": lambda: seconds_for_one(pytorch, pixels_of(files, large)),
    }
    rounds = [{name: timer() * len(files) for name, timer in timers.items()} for _ in range(3)]
    for name in timers:
        print(f"{name}:", ", ".join(f"{seconds:.0f} s" for seconds in sorted(each[name] for each in rounds)))
    print(f"rlens suspects, the whole job: {run('suspects', records, '--no-cache'):.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(sys.argv[2]), (int(sys.argv[3]), int(sys.argv[4])), Path(temporary))
