"""Write the benchmark datasets in the Object Detection API's layout.

usage: make_data.py FOLDER [PHOTOS]

The pictures are the first 50 JPEG files below PHOTOS, or else are drawn. Their boxes are random, from a fixed seed.
"""

import random
import sys
from pathlib import Path

import tensorflow as tf

PICTURES = 50
BOXES = 382
CLASSES = 80
# name: records, shards, compression, and the side that pictures are shrunk to
DATASETS = {
    "photos": (10_000, 8, "", None),
    "gzip": (2_000, 2, "GZIP", None),
    "many": (1_000_000, 16, "", 32),
}


def draw_picture(seed: int) -> bytes:
    """Noise at every scale, which costs about as many bytes and as much decoding as a photograph."""
    layers = [
        tf.image.resize(tf.random.stateless_normal((480 // grain, 640 // grain, 3), (seed, grain)), (480, 640)) * weight
        for grain, weight in ((160, 50), (40, 20), (8, 10), (2, 8), (1, 5))
    ]
    pixels = tf.saturate_cast(sum(layers) + 128, tf.uint8)
    return tf.io.encode_jpeg(pixels, quality=92, chroma_downsampling=False).numpy()


def load_pictures(folder: Path | None) -> list[bytes]:
    if folder is None:
        return [draw_picture(seed) for seed in range(PICTURES)]
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    if not paths:
        sys.exit(f"{folder}: there is no JPEG file in it")
    return [paths[number % len(paths)].read_bytes() for number in range(PICTURES)]


def make_examples(pictures: list[bytes], side: int | None) -> list[tf.train.Example]:
    examples = [tf.train.Example() for _ in pictures]
    for example, jpeg in zip(examples, pictures):
        pixels = tf.io.decode_jpeg(jpeg, channels=3)
        if side:
            pixels = tf.saturate_cast(tf.image.resize(pixels, (side, side), antialias=True), tf.uint8)
            jpeg = tf.io.encode_jpeg(pixels, quality=75).numpy()
        features = example.features.feature
        features["image/encoded"].bytes_list.value.append(jpeg)
        features["image/format"].bytes_list.value.append(b"jpeg")
        features["image/height"].int64_list.value.append(pixels.shape[0])
        features["image/width"].int64_list.value.append(pixels.shape[1])
    chance = random.Random(0)
    for _ in range(BOXES):
        features = chance.choice(examples).features.feature
        for axis in "xy":
            length = chance.uniform(0.1, 1) ** 2
            start = chance.uniform(0, 1 - length)
            features[f"image/object/bbox/{axis}min"].float_list.value.append(start)
            features[f"image/object/bbox/{axis}max"].float_list.value.append(start + length)
        label = 1 + int(CLASSES * chance.random() ** 3)
        features["image/object/class/label"].int64_list.value.append(label)
        features["image/object/class/text"].bytes_list.value.append(b"class%d" % label)
    return examples


def write_dataset(folder: Path, examples: list[tf.train.Example], records: int, shards: int, compression: str) -> None:
    partial = folder.with_suffix(".partial")
    partial.mkdir(parents=True, exist_ok=True)
    for shard in range(shards):
        with tf.io.TFRecordWriter(str(partial / f"train.record-{shard:05}-of-{shards:05}"), compression) as writer:
            for number in range(records * shard // shards, records * (shard + 1) // shards):
                example = examples[number % len(examples)]
                features = example.features.feature
                features["image/filename"].bytes_list.value[:] = [b"%08d_data_augmentation.jpg" % number]
                features["image/source_id"].bytes_list.value[:] = [b"%d" % number]
                writer.write(example.SerializeToString())
    partial.rename(folder)


def main(folder: Path, photos: Path | None = None) -> None:
    pictures = load_pictures(photos)
    for name, (records, shards, compression, side) in DATASETS.items():
        if not (folder / name).exists():
            write_dataset(folder / name, make_examples(pictures, side), records, shards, compression)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
