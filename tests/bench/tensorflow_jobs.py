"""Do one benchmark job as a careful TensorFlow user would, on all cores, and print its seconds.

usage: tensorflow_jobs.py verify|stats|render|rename DATASET OUTPUT

The time leaves out Python's start and TensorFlow's import.
"""

import multiprocessing
import os
import re
import sys
import time
from pathlib import Path

import tensorflow as tf

CORES = len(os.sched_getaffinity(0))
PARALLEL = {"num_parallel_calls": CORES, "deterministic": False}
CORNERS = {f"image/object/bbox/{name}": tf.io.RaggedFeature(tf.float32) for name in ("ymin", "xmin", "ymax", "xmax")}


def batches(dataset: Path) -> tf.data.Dataset:
    compression = "GZIP" if dataset.name == "gzip" else ""
    size = 2048 if dataset.name == "many" else 32
    files = tf.data.Dataset.from_tensor_slices(sorted(str(path) for path in dataset.iterdir()))
    return files.interleave(lambda file: tf.data.TFRecordDataset(file, compression).batch(size), CORES, **PARALLEL)


def verify(dataset: Path, _output: Path) -> None:
    batches(dataset).reduce(0, lambda count, batch: count + tf.size(batch)).numpy()


def stats(dataset: Path, _output: Path) -> None:
    spec = {
        **CORNERS,
        "image/filename": tf.io.FixedLenFeature([], tf.string),
        "image/object/class/label": tf.io.RaggedFeature(tf.int64),
        "image/object/class/text": tf.io.RaggedFeature(tf.string),
    }

    def count_classes(batch: tf.Tensor) -> tf.Tensor:
        ids = tf.io.parse_example(batch, spec)["image/object/class/label"].values
        return tf.math.bincount(tf.cast(ids, tf.int32), minlength=100, maxlength=100)

    batches(dataset).map(count_classes, **PARALLEL).reduce(tf.zeros(100, tf.int32), tf.add).numpy()


def render(dataset: Path, _output: Path) -> None:
    """It writes no files and draws no class names, which `rlens render` does."""
    spec = {**CORNERS, "image/encoded": tf.io.FixedLenFeature([], tf.string)}

    def draw(record: tf.Tensor) -> tf.Tensor:
        features = tf.io.parse_single_example(record, spec)
        pixels = tf.cast(tf.io.decode_jpeg(features["image/encoded"], channels=3, ratio=4), tf.float32)
        boxes = tf.stack([features[key] for key in CORNERS], axis=1)
        drawn = tf.image.draw_bounding_boxes(pixels[None], boxes[None], [[255.0, 0, 0]])[0]
        return tf.io.encode_jpeg(tf.cast(drawn, tf.uint8))

    batches(dataset).unbatch().take(2000).map(draw, **PARALLEL).reduce(0, lambda count, _: count + 1).numpy()


def rename_in_file(source: Path, target: Path) -> None:
    pattern = re.compile(b"_data_augmentation")
    with tf.io.TFRecordWriter(str(target)) as writer:
        for record in tf.compat.v1.io.tf_record_iterator(str(source)):
            example = tf.train.Example.FromString(record)
            filename = example.features.feature["image/filename"].bytes_list.value
            filename[0] = pattern.sub(b"", filename[0])
            writer.write(example.SerializeToString())
    with target.open("rb") as written:
        os.fsync(written.fileno())


def rename(dataset: Path, output: Path) -> None:
    output.mkdir()
    with multiprocessing.get_context("fork").Pool(CORES) as pool:
        pool.starmap(rename_in_file, [(path, output / path.name) for path in sorted(dataset.iterdir())])


if __name__ == "__main__":
    job = {each.__name__: each for each in (verify, stats, render, rename)}[sys.argv[1]]
    started = time.perf_counter()
    job(Path(sys.argv[2]), Path(sys.argv[3]))
    print(time.perf_counter() - started)
