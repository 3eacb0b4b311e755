#pragma once

/// Every format, in the order in which they are offered and tried. FORMAT(Name) needs a definition of kName in the
/// format's folder, which names readName if it is imported, and makeNameSink if it is exported.
#define RL_FORMATS(FORMAT) \
  FORMAT(TfRecord)         \
  FORMAT(ArrayRecord)      \
  FORMAT(Coco)             \
  FORMAT(Voc)              \
  FORMAT(Yolo)             \
  FORMAT(Csv)              \
  FORMAT(OpenImages)
