"""Writes records in the Object Detection API's layout that share no picture, id or filename, 250,000 to a shard.

Usage: make_distinct.py FOLDER RECORDS

Each has 16 x 16 pixels of noise and seven boxes. It needs NumPy and the crc32c package.
"""

import struct
import sys
import zlib
from multiprocessing import Pool
from pathlib import Path

import crc32c
import numpy as np

FOLDER, RECORDS = Path(sys.argv[1]), int(sys.argv[2])
IN_SHARD, SIDE, BOXES, CLASSES = 250_000, 16, 7, 20
BYTES, FLOATS, INTEGERS = 1, 2, 3


def field(number: int, value: bytes) -> bytes:
    size = len(value)
    return bytes([number << 3 | 2, size] if size < 128 else [number << 3 | 2, size & 127 | 128, size >> 7]) + value


def feature(key: bytes, kind: int, packed: bytes) -> bytes:
    return field(1, field(1, b"image/" + key) + field(2, field(kind, field(1, packed))))


def png_of(rows: bytes) -> bytes:
    chunks = [b"IHDR" + struct.pack(">2I5B", SIDE, SIDE, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows, 0), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def sealed(data: bytes) -> bytes:
    crc = crc32c.crc32c(data)
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def write_shard(shard: int) -> None:
    random = np.random.default_rng(shard)
    pixels = random.integers(0, 256, (IN_SHARD, SIDE, 1 + SIDE * 3), np.uint8)
    pixels[:, :, 0] = 0  # the filter of each row
    starts = random.random((IN_SHARD, 2, BOXES), np.float32) / 2
    corners = np.concatenate([starts, starts + 0.3 + random.random(starts.shape, np.float32) / 5], axis=1)
    classes = random.integers(1, CLASSES + 1, (IN_SHARD, BOXES), np.uint8)
    same = feature(b"format", BYTES, b"png")
    same += b"".join(feature(key, INTEGERS, bytes([SIDE])) for key in (b"width", b"height"))
    with (FOLDER / f"train.record-{shard:05}-of-{RECORDS // IN_SHARD:05}").open("wb") as file:
        for row in range(IN_SHARD):
            number = shard * IN_SHARD + row
            features = [same, feature(b"encoded", BYTES, png_of(pixels[row].tobytes()))]
            features.append(feature(b"source_id", BYTES, b"%d" % number))
            features.append(feature(b"filename", BYTES, b"%09d_data_augmentation.png" % number))
            features.append(feature(b"object/class/label", INTEGERS, classes[row].tobytes()))
            for key, values in zip((b"xmin", b"ymin", b"xmax", b"ymax"), corners[row], strict=True):
                features.append(feature(b"object/bbox/" + key, FLOATS, values.tobytes()))
            payload = field(1, b"".join(features))
            file.write(sealed(struct.pack("<Q", len(payload))) + sealed(payload))


if __name__ == "__main__":
    FOLDER.mkdir(parents=True)
    items = (f"item {{ id: {number} name: 'class_{number}' }}\n" for number in range(1, CLASSES + 1))
    (FOLDER / "label_map.pbtxt").write_text("".join(items))
    with Pool() as pool:
        pool.map(write_shard, range(RECORDS // IN_SHARD))
