#include "drivers.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <utility>

#include "kordis/io/detail/table/table.hpp"
#include "kordis/io/mesh_file.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_NO_SIMD
#include <stb_image.h>

kordis::io::MeshData load_mesh(fs::path const& file) { return kordis::io::read_mesh(file); }

void save_mesh(fs::path const& file, kordis::TetMesh const& mesh) {
  kordis::io::write_mesh(file, {mesh});
}

std::vector<double> csv_column(fs::path const& file, std::string const& name) {
  using namespace kordis::detail;
  TableKind kind;
  kind.header_score = [&](Fields const& fields) {
    return static_cast<int>(std::count(fields.begin(), fields.end(), name));
  };
  TextTable const table(read_named_text(file), kind);
  if (table.rows().empty()) throw std::runtime_error(file.string() + " has nothing under " + name);
  auto const& titles = table.header().fields;
  auto const column =
      static_cast<std::size_t>(std::find(titles.begin(), titles.end(), name) - titles.begin());
  std::vector<double> values;
  values.reserve(table.rows().size());
  for (auto const& row : table.rows())
    values.push_back(row[column].empty() ? std::nan("") : table.number(row, column, row[column]));
  return values;
}

std::vector<std::vector<double>> read_columns(fs::path const& path, std::size_t count) {
  std::ifstream in(path);
  in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  std::vector<std::vector<double>> columns(count);
  double value = 0;
  for (std::size_t i = 0; in >> value; ++i) columns[i % count].push_back(value);
  return columns;
}

double share_within(std::vector<double> const& values, double bound) {
  auto const within =
      std::count_if(values.begin(), values.end(), [&](double x) { return std::abs(x) <= bound; });
  return static_cast<double>(within) / static_cast<double>(values.size());
}

Json::Json(nlohmann::json value, std::string path)
    : value_(std::move(value)), path_(std::move(path)) {}
Json::Json(Json const&) = default;
Json& Json::operator=(Json const&) = default;
Json::~Json() = default;

Json Json::read(fs::path const& file) { return Json(nlohmann::json::parse(content_of(file))); }

Json Json::operator[](std::string const& key) const {
  return Json(present().at(key), path_ + "." + key);
}

Json Json::operator[](std::size_t index) const {
  return Json(present().at(index), path_ + "." + std::to_string(index));
}

std::vector<Json> Json::elements() const {
  std::vector<Json> all;
  while (all.size() < size()) all.push_back((*this)[all.size()]);
  return all;
}

std::string Json::dump() const { return value_.dump(); }

double Json::number() const { return get<double>(); }

nlohmann::json const& Json::present() const {
  if (is_null()) throw std::runtime_error(path_ + " is null");
  return value_;
}

bool Json::equals(Json const& other) const { return present() == other.present(); }

Picture::Picture(fs::path const& file) {
  std::unique_ptr<stbi_uc, void (*)(void*)> const pixels(
      stbi_load(file.c_str(), &width_, &height_, nullptr, 3), stbi_image_free);
  if (!pixels) throw std::runtime_error(file.string() + ": " + stbi_failure_reason());
  pixels_.assign(pixels.get(), pixels.get() + std::size_t{3} * width_ * height_);
}

Picture::Patch Picture::find(bool (*is_wanted)(Colour), Box const& box) const {
  Patch patch;
  for (int y = box.top; y < std::min(box.bottom, height_); ++y) {
    for (int x = box.left; x < std::min(box.right, width_); ++x) {
      auto const* const pixel = &pixels_[std::size_t{3} * (y * width_ + x)];
      if (!is_wanted({pixel[0], pixel[1], pixel[2]})) continue;
      ++patch.count;
      patch.x += x;
      patch.y += y;
    }
  }
  double const count = patch.count > 0 ? patch.count : std::nan("");
  patch.x /= count;
  patch.y /= count;
  return patch;
}

Shell::Result Shell::run(std::string const& command, int ranks) const {
  std::string const launcher = ranks > 1 ? KORDIS_MPIEXEC " " + std::to_string(ranks) + " " : "";
  std::string const line = "cd " + quoted(*this / "") + " && PATH=" + quoted(KORDIS_BIN_DIR) +
                           ":$PATH && " + launcher + command + " >out.txt 2>err.txt";
  int const status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, content_of(*this / "out.txt"),
          content_of(*this / "err.txt")};
}

Json Shell::succeed(std::string const& command, int ranks) const {
  auto const result = run(command + " --summary summary.json", ranks);
  INFO(command << "\n" << result.err);
  REQUIRE(result.status == 0);
  return Json::read(*this / "summary.json");
}

void Shell::fail(std::string const& command, int status, std::string const& message,
                 int ranks) const {
  auto const result = run(command, ranks);
  INFO(command << " on " << ranks);
  CHECK(result.status == status);
  CHECK_THAT(result.err, Says(": error: ") && Says(message));
  CHECK(result.err.find(": error: ") == result.err.rfind(": error: "));
}
