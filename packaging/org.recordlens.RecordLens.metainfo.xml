<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.recordlens.RecordLens</id>
  <name>RecordLens</name>
  <summary>Browse, check and fix TFRecord datasets</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      RecordLens opens the TFRecord files that object detectors are trained on, and shows their images and boxes at
      once. It needs neither Python nor TensorFlow, and never changes the files that it reads.
    </p>
    <ul>
      <li>Find the records that would break or spoil training, and fix them in a click</li>
      <li>Edit labels, boxes and filenames by hand or in batches, with undo</li>
      <li>Look inside tensors and volumes, and try parsing specs on them</li>
      <li>Import and export COCO, Pascal VOC, YOLO and CSV</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.recordlens.RecordLens.desktop</launchable>
  <provides>
    <binary>recordlens</binary>
    <binary>rlens</binary>
    <mediatype>application/x-tfrecord</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
