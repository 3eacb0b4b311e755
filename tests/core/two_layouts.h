#pragma once

#include "tests/core/testing.h"

namespace rl::test {

/// Two files of four records, by the Object Detection API and by TFDS. Each record has one cat, from 2, 4 to 8, 12.
struct TwoLayouts {
  TwoLayouts(const TempFolder& parent, const std::string& first, const std::string& second) : folder(parent / "mixed") {
    const BytesValues photo{bytesOf(fixture("images/colour.jpg"))};
    std::vector<std::string> api;
    std::vector<std::string> tfds;
    for (int i = 0; i < 4; ++i) {
      api.push_back(payloadOf({{"image/encoded", photo},
                               {kFilename, BytesValues{fmt::format("a{}.jpg", i)}},
                               {kClassText, BytesValues{"cat"}},
                               {"image/object/class/label", IntValues{1}},
                               {"image/object/bbox/xmin", FloatValues{0.125F}},
                               {"image/object/bbox/ymin", FloatValues{0.25F}},
                               {"image/object/bbox/xmax", FloatValues{0.5F}},
                               {"image/object/bbox/ymax", FloatValues{0.75F}}}));
      tfds.push_back(payloadOf({{"image", photo},
                                {"objects/label", IntValues{1}},
                                {"objects/bbox", FloatValues{0.25F, 0.125F, 0.75F, 0.5F}}}));
    }
    parent.write("mixed/" + first + ".record", fileOf(api));
    parent.write("mixed/" + second + ".record", fileOf(tfds));
  }

  fs::path folder;
};

}  // namespace rl::test
