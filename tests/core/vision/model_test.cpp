#include <csignal>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/vision/model/backbone.h"
#include "core/vision/model/model_files.h"
#include "core/vision/model/safetensors.h"
#include "tests/app/run_rlens.h"

namespace rl::vision {
namespace {

using namespace rl::test;

Eigen::VectorXf cosinesToTransformers(const Backbone& backbone, const std::string& name) {
  const QImage image(QString::fromStdString(fixture("vision/" + name + ".png")));
  const std::string stored = bytesOf(fixture("vision/" + name + ".tokens"));
  const Matrix ours = must(backbone.embed(image, Job()));
  const Index count = (ours.rows() + 9) / 10;
  if (std::ssize(stored) != count * ours.cols() * 2) throw std::runtime_error("there are too many or too few tokens");
  const Matrix theirs =
      MatrixOf<Eigen::half>::Map(reinterpret_cast<const Eigen::half*>(stored.data()), count, ours.cols()).cast<float>();
  Eigen::VectorXf cosines(count);
  for (Index i = 0; i < count; ++i) cosines[i] = ours.row(10 * i).normalized().dot(theirs.row(i).normalized());
  return cosines;
}

TEST(Backbone, GivesWhatTransformersGives) {
  Job job;
  const auto exact = must(Backbone::load({}, job, Precision::Float));
  const auto usual = must(Backbone::load({}, job));
  EXPECT_NE(exact->identity(), usual->identity());
  for (const char* name : {"own", "wide", "tall"}) {
    EXPECT_GT(cosinesToTransformers(*exact, name).minCoeff(), 0.9999) << name;
    // The model turns a few patches of flat ground into stores for other information, and any rounding can move those.
    const Eigen::VectorXf rounded = cosinesToTransformers(*usual, name);
    EXPECT_GT(rounded.mean(), 0.995) << name;
    EXPECT_LE((rounded.array() < 0.98F).count(), rounded.size() / 50) << name;
  }
}

TEST(Backbone, NamesTheFileThatIsCutOrOfAnotherModel) {
  Job job;
  must(fetchUsualModel(job));
  const TempFolder folder;
  const auto errorWith = [&](const char* key, const Json& value, std::size_t bytes) {
    Json config = jsonIn(usualModelFolder().local() / "config.json");
    config[key] = value;
    folder.write("config.json", config.dump());
    folder.write("model.safetensors", must(readStart(usualModelFolder() / "model.safetensors", bytes)));
    return errorOf(Backbone::load(folder.path(), job));
  };
  EXPECT_THAT(errorOf(Backbone::load(folder.path(), job)), HasSubstr("config.json"));
  for (const std::size_t bytes : {0, 100, 1'000'000})
    EXPECT_THAT(errorWith("model_type", "dinov2", bytes), HasSubstr("model.safetensors: it is cut short"));
  EXPECT_THAT(errorWith("model_type", "bert", 100), HasSubstr("config.json: its \"model_type\""));
  EXPECT_THAT(errorWith("use_swiglu_ffn", true, 100), HasSubstr("only the small, base and large"));
  EXPECT_THAT(errorWith("num_hidden_layers", 0, kWeightsFile.size), HasSubstr("more than the 0 layers"));
  EXPECT_THAT(errorWith("hidden_size", 768, kWeightsFile.size), HasSubstr("values that config.json calls for"));
}

TEST(SafeTensors, ReadsEachTypeOfFloat) {
  const std::string header = R"({"__metadata__": {"format": "pt"}, "a": {"dtype": "F32", "data_offsets": [0, 4]},
      "b": {"dtype": "F16", "data_offsets": [4, 6]}, "c": {"dtype": "BF16", "data_offsets": [6, 8]},
      "d": {"dtype": "F16", "data_offsets": [8, 10]}})";
  const std::uint64_t size = header.size();
  const std::string file =
      std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + header + fromHex("0000c03f003ec03f007e");
  const SafeTensors tensors = must(SafeTensors::parse(file));
  for (const char* name : {"a", "b", "c"}) EXPECT_EQ(must(tensors.read(name, 1, 1))(0, 0), 1.5F) << name;
  EXPECT_THAT(errorOf(tensors.read("d", 1, 1)), HasSubstr("not finite"));
  EXPECT_THAT(errorOf(SafeTensors::parse("version https://git-lfs")), HasSubstr("not a safetensors file"));
}

TEST(Matrix, SignalsDuringAProductHarmNothing) {
  const auto before = std::signal(SIGUSR1, [](int) {});
  const Matrix first = Matrix::Random(256, 354);
  const Matrix second = Matrix::Random(256, 192);
  const Matrix expected = times(first, second, Transposed::First);
  {
    const std::jthread sender([to = ::pthread_self()](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::microseconds(50)))
        ::pthread_kill(to, SIGUSR1);
    });
    for (int i = 0; i < 300; ++i) ASSERT_TRUE(times(first, second, Transposed::First) == expected);
  }
  std::signal(SIGUSR1, before);
}

/// Answers every request on a port of this machine with the same body, and notes what was asked.
class MockHub {
 public:
  explicit MockHub(const std::string& body) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(socket_, generic, size) != 0 || ::listen(socket_, 4) != 0 || ::getsockname(socket_, generic, &size) != 0)
      throw std::runtime_error("cannot listen");
    url = fmt::format("http://127.0.0.1:{}/", ntohs(address.sin_port));
    thread_ = std::jthread(
        [this, answer = fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body)] {
          for (int client = 0; (client = ::accept(socket_, nullptr, nullptr)) >= 0; ::close(client)) {
            std::array<char, 4096> request{};
            if (::recv(client, request.data(), request.size() - 1, 0) > 0)
              requests_.emplace_back(split(request.data(), ' ').at(1));
            ::send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
          }
        });
  }
  ~MockHub() {
    stop();
    ::close(socket_);
  }

  const std::vector<std::string>& stop() {
    ::shutdown(socket_, SHUT_RDWR);
    thread_ = {};
    return requests_;
  }

  std::string url;

 private:
  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::vector<std::string> requests_;
  std::jthread thread_;
};

Finished suspectsWith(const TempFolder& cache, const std::string& variable) {
  return runProgram({"env", "HF_HUB_CACHE=" + cache.path().native(), "no_proxy=*", variable, RECORDLENS_RLENS,
                     "suspects", fixture("detection"), "--no-cache"});
}

TEST(ModelFiles, KeepsOnlyWhatMatchesItsHashWhereHuggingFaceLooks) {
  Job job;
  must(fetchUsualModel(job));
  const std::string config = bytesOf(usualModelFolder() / "config.json");
  MockHub hub(config);
  const TempFolder cache;
  const Finished run = suspectsWith(cache, "HF_ENDPOINT=" + hub.url);
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err,
              HasSubstr("model.safetensors of facebook/dinov2-small from 127.0.0.1: what arrived does not match"));
  const std::string revision = "ed25f3a31f01632728cabb09d1542f84ab7b0056";
  EXPECT_THAT(hub.stop(), ElementsAre("/facebook/dinov2-small/resolve/" + revision + "/config.json",
                                      "/facebook/dinov2-small/resolve/" + revision + "/model.safetensors"));
  const fs::path snapshot = cache / "models--facebook--dinov2-small/snapshots" / revision;
  EXPECT_EQ(fs::read_symlink(snapshot / "config.json"), "../../blobs/5664b325e6258d3960fad8c4c1cff958f3cc2272");
  EXPECT_EQ(bytesOf(snapshot / "config.json"), config);
  EXPECT_EQ(filesIn(cache.path()).size(), 2);

  EXPECT_THAT(suspectsWith(cache, "HF_HUB_OFFLINE=True").err, HasSubstr("HF_HUB_OFFLINE forbids"));
  cache.write(snapshot / "model.safetensors", "cut");
  EXPECT_THAT(suspectsWith(cache, "HF_HUB_OFFLINE=1").err, HasSubstr("model.safetensors: it is cut short or changed"));
}

}  // namespace
}  // namespace rl::vision
