#include "core/demo/demo.h"

#include "core/demo/mock_detector.h"
#include "core/demo/scene.h"
#include "core/example/example.h"
#include "core/formats/tfrecord/tfrecord.h"
#include "core/image/codec.h"
#include "core/io/staged_folder.h"
#include "core/layout/inference/known_layouts.h"
#include "core/layout/label_map/label_map.h"

namespace rl {
namespace {

struct DemoObject {
  Box box;
  std::int64_t id;
  std::string text;
};

DemoObject labelled(Box box, Figure figure) {
  return {box, static_cast<std::int64_t>(figure) + 1, std::string(kFigureNames[figure])};
}

/// About one record in seven gets a fault of a kind that real datasets have.
void plantFault(std::size_t number, QSize size, std::vector<DemoObject>& objects) {
  DemoObject& first = objects.front();
  Box& box = first.box;
  const auto width = static_cast<float>(size.width());
  const auto height = static_cast<float>(size.height());
  switch (number % 72) {
    case 5:
    case 41: first = labelled(box, first.text == "boat" ? Figure::Car : Figure::Boat); break;
    case 10: std::swap(box.xmin, box.xmax); break;
    case 19: box.xmax = 1.18F; break;
    case 28: first.text[0] = static_cast<char>(std::toupper(first.text[0])); break;
    case 33: objects.resize(std::max<std::size_t>(objects.size() - 1, 1)); break;
    case 46:
      box = {box.xmin, box.ymin + 0.3F * box.height(), std::min(box.xmax + 0.4F * box.width(), 1.0F), box.ymax};
      break;
    case 68: objects.push_back(labelled({0.34F, 0.02F, 0.64F, 0.3F}, Figure::House)); break;
    case 52: box = {box.xmin * width, box.ymin * height, box.xmax * width, box.ymax * height}; break;
    case 63: objects.push_back(labelled({0.5F, 0.1F, 0.502F, 0.102F}, Figure::Star)); break;
    default: break;
  }
}

Result<std::string> recordOf(const Scene& scene, std::size_t number, const Layout& layout) {
  std::vector<DemoObject> objects;
  for (const Scene::Object& object : scene.objects) objects.push_back(labelled(object.box, object.figure));
  plantFault(number, scene.image.size(), objects);

  Example example;
  RL_ASSIGN(std::string jpeg, encodeImage(scene.image, ImageFormat::Jpeg, 88));
  example.set(layout[Role::Image], BytesValues{std::move(jpeg)});
  example.set(layout[Role::Filename], BytesValues{fmt::format("{}_{:04}{}.jpg", scene.setting, number,
                                                              number % 9 == 7 ? "_data_augmentation" : "")});
  example.set("image/format", BytesValues{"jpeg"});
  example.set("image/source_id", BytesValues{std::to_string(number)});
  example.set(layout[Role::Width], IntValues{scene.image.width()});
  example.set(layout[Role::Height], IntValues{scene.image.height()});
  const auto column = [&](auto valueOf) {
    std::vector<std::invoke_result_t<decltype(valueOf), const DemoObject&>> values;
    std::ranges::transform(objects, std::back_inserter(values), valueOf);
    return values;
  };
  constexpr std::array kSides{&Box::xmin, &Box::ymin, &Box::xmax, &Box::ymax};
  for (std::size_t i = 0; i < 4; ++i)
    example.set(layout.boxKeys[i], column([&](const DemoObject& object) { return object.box.*kSides[i]; }));
  example.set(layout[Role::ObjectId], column([](const DemoObject& object) { return object.id; }));
  example.set(layout[Role::ObjectText], column([](const DemoObject& object) { return object.text; }));
  return tfRecordOf(example);
}

}  // namespace

Result<> writeDemo(const Location& folder, bool force, Job& job) {
  RL_ASSIGN(const auto staged, StagedFolder::create(folder, force));
  const Layout& layout = findKnownLayout("object-detection-api")->layout;
  std::vector<std::string> records(kDemoTrainRecords + kDemoValRecords);
  std::vector<std::string> predictions(records.size());
  job.beginStage("Drawing the demo", records.size());
  RL_TRY(runInParallel(job, records.size(), [&](std::size_t number) -> Result<> {
    const Scene scene = drawScene(static_cast<std::uint32_t>(number) * 7919 + 11);
    RL_ASSIGN(records[number], recordOf(scene, number, layout));
    predictions[number] = join(mockPredictions(scene, number), ",\n");
    job.advance(1);
    return {};
  }));
  const std::span all(records);
  constexpr std::size_t kHalf = kDemoTrainRecords / 2;
  RL_TRY(staged->writeFile("train-00000-of-00002.tfrecord", join(all.first(kHalf), "")));
  RL_TRY(staged->writeFile("train-00001-of-00002.tfrecord", join(all.subspan(kHalf, kHalf), "")));
  RL_TRY(staged->writeFile("val.tfrecord", join(all.last(kDemoValRecords), "")));

  std::erase(predictions, "");
  RL_TRY(staged->writeFile(kDemoPredictionsFile, "[\n" + join(predictions, ",\n") + "\n]\n"));

  std::vector<LabelClass> classes;
  for (const std::string& name : kFigureNames.all()) classes.push_back({std::ssize(classes) + 1, name});
  RL_TRY(staged->writeFile("label_map.pbtxt", LabelMap(std::move(classes), {}).serialize()));
  return staged->commit();
}

}  // namespace rl
