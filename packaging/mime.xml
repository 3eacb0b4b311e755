<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- The format has no magic number, so only names can tell. -->
  <mime-type type="application/x-tfrecord">
    <comment>TFRecord dataset</comment>
    <generic-icon name="package-x-generic"/>
    <glob pattern="*.tfrecord"/>
    <glob pattern="*.tfrecords"/>
    <glob pattern="*.tfrec"/>
    <glob pattern="*.record"/>
    <glob pattern="*.tfrecord.gz"/>
    <glob pattern="*.tfrecords.gz"/>
    <glob pattern="*.tfrecord-*-of-*"/>
    <glob pattern="*.record-*-of-*"/>
  </mime-type>
  <mime-type type="application/x-recordlens-workspace">
    <comment>RecordLens workspace</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.rlens"/>
  </mime-type>
</mime-info>
