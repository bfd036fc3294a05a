#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <vector>

#include "catch.hpp"
#include "files.hpp"
#include "kordis/io/mesh_data.hpp"

kordis::io::MeshData load_mesh(fs::path const& file);

void save_mesh(fs::path const& file, kordis::TetMesh const& mesh);

/// A column of a CSV file that a driver wrote; NaN for an empty field. Throws if there is none.
std::vector<double> csv_column(fs::path const& file, std::string const& name);

/// The columns of a file of numbers with one line of heading.
std::vector<std::vector<double>> read_columns(fs::path const& path, std::size_t count);

/// The share of the values that are within `bound` of 0. Unlike a percentile, it counts NaN as bad.
double share_within(std::vector<double> const& values, double bound);

/// A summary, or a part of one. A summary's NaN is null, which nlohmann::json holds to be less than
/// any number and equal to itself, and which it also gives for a missing key. Here all that throws.
class Json {
 public:
  explicit Json(nlohmann::json value, std::string path = "summary");
  Json(Json const&);
  Json& operator=(Json const&);
  ~Json();

  static Json read(fs::path const& file);

  Json operator[](std::string const& key) const;
  Json operator[](std::size_t index) const;
  Json back() const { return (*this)[size() - 1]; }
  std::vector<Json> elements() const;

  bool is_null() const { return value_.is_null(); }
  bool contains(std::string const& key) const { return present().contains(key); }
  std::size_t size() const { return present().size(); }
  std::string dump() const;
  double number() const;

  template <class T>
  T get() const {
    return present().get<T>();
  }

  template <class T>
  bool operator==(T const& other) const {
    return equals(Json(other, "the expected value"));
  }
  bool operator==(Json const& other) const { return equals(other); }
  bool operator==(Approx const& other) const { return number() == other; }
  bool operator<(double bound) const { return number() < bound; }
  bool operator>(double bound) const { return number() > bound; }
  bool operator<=(double bound) const { return number() <= bound; }
  bool operator>=(double bound) const { return number() >= bound; }

  friend std::ostream& operator<<(std::ostream& out, Json const& json) {
    return out << json.dump();
  }

 private:
  nlohmann::json const& present() const;
  bool equals(Json const& other) const;

  nlohmann::json value_;
  std::string path_;
};

/// A decoded PNG.
class Picture {
 public:
  struct Colour {
    int red, green, blue;
  };
  struct Box {
    int left, top, right, bottom;
  };
  /// Some pixels: how many, and their centre.
  struct Patch {
    int count = 0;
    double x = 0;
    double y = 0;
  };

  /// Throws if the file is no PNG.
  explicit Picture(fs::path const& file);

  std::string size() const { return std::to_string(width_) + " x " + std::to_string(height_); }

  /// The centre is NaN if there are none.
  Patch find(bool (*is_wanted)(Colour), Box const& box) const;

  static bool is_curve(Colour c) { return c.red == 190 && c.green == 40 && c.blue == 60; }
  static bool is_red(Colour c) { return c.red > 2 * c.green && c.red > c.blue + 40; }
  static bool is_blue(Colour c) { return c.blue > c.red + 40 && c.blue > c.green; }
  static bool is_green(Colour c) { return c.green > 200 && c.blue < 200; }

 private:
  int width_ = 0;
  int height_ = 0;
  std::vector<std::uint8_t> pixels_;
};

inline constexpr int most_ranks = sizeof(KORDIS_MPIEXEC) > 1 ? 2 : 1;

/// Runs the built drivers as a user would, in a scratch folder.
class Shell : public Scratch {
 public:
  struct Result {
    int status;
    std::string out;
    std::string err;
  };

  static std::string quoted(fs::path const& path) {
    return "'" + replaced(path.string(), "'", "'\\''") + "'";
  }

  Result run(std::string const& command, int ranks = 1) const;

  /// Requires success, and returns the summary.
  Json succeed(std::string const& command, int ranks = 1) const;

  /// Requires this status, and one message with this text.
  void fail(std::string const& command, int status, std::string const& message,
            int ranks = 1) const;
};

inline std::string example_case(std::string const& name) {
  return Shell::quoted(source_file("examples/cases/" + name));
}
