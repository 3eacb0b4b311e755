#include <algorithm>
#include <chrono>
#include <cmath>

#include <QPainter>

#include "core/tensor/volumes/patches.h"
#include "core/tensor/volumes/shading.h"

namespace {

using namespace rl;

template <typename Work>
double millisecondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

Volume makeVolume(std::int64_t side) {
  FloatValues values(side * side * side);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = i * 2654435761U % 1000 < 990 ? 0 : static_cast<float>(i % 997);
  return Volume::of(Tensor::of(std::move(values)).reshaped({side, side, side}).value()).value();
}

}  // namespace

/// usage: slice_bench [SIDE]
/// Times what one step through a float32 volume takes: cutting the slice, shading it and scaling it to 800 pixels.
int main(int argc, char** argv) {
  const std::int64_t side = std::clamp<std::int64_t>(parseInt(argc > 1 ? argv[1] : "").value_or(256), 2, 800);
  const Volume volume = makeVolume(side);
  ValueWindow window;
  fmt::print("{}³ float32\n", side);
  fmt::print("automatic window     {:8.2f} ms\n",
             millisecondsOf([&] { window = automaticWindow(volume.tensor(), volume.channelRun(0)); }));

  QImage screen(800, 800, QImage::Format_RGB32);
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> times;
    for (std::int64_t index = 0; index < side; ++index) {
      times.push_back(millisecondsOf([&] {
        QPainter(&screen).drawImage(screen.rect(), shade(volume.slice(axis, index, 0), window, ColourMap::Viridis));
      }));
    }
    std::ranges::sort(times);
    fmt::print("a slice along axis {} {:8.2f} ms at the median, {:.2f} ms at worst\n", axis, times[times.size() / 2],
               times.back());
  }

  const Job job;
  const PatchGrid grid = PatchGrid::over(volume, {{32, 32, 32}, {1, 1, 1}, Padding::Same}).value();
  fmt::print("histogram            {:8.2f} ms\n", millisecondsOf([&] { summarizeTensor(volume.tensor()); }));
  fmt::print("three projections    {:8.2f} ms\n", millisecondsOf([&] { volume.projections(0, job).value(); }));
  fmt::print("labelled patches     {:8.2f} ms, of {} at stride 1\n",
             millisecondsOf([&] { grid.countLabelled(volume, job).value(); }), formatCount(grid.count()));
}
