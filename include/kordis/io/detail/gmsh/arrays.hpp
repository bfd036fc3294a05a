#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/io/detail/arrays.hpp"
#include "kordis/io/detail/limits.hpp"
#include "kordis/io/detail/mesh_scanning.hpp"

namespace kordis::detail {

/// Collects $NodeData or $ElementData. One array may come in a section for each partition and time
/// step, each of which lists any of the items in any order.
class GmshArrays {
 public:
  void read_section(Scanner& in, ItemNames& items) {
    Header const header = read_header(in);
    auto& array =
        arrays_.try_emplace(header.name, Listed{header.step, header.components}).first->second;
    bool const is_wanted = header.step == array.step && header.components == array.components;
    array.has_other_steps = array.has_other_steps || !is_wanted;
    for (std::size_t left = header.rows; left > 0; --left) {
      // In binary files this has 32 bits, even in version 4.1.
      auto const row = items.find(in.is_binary() ? in.raw<std::int32_t>("a tag")
                                                 : in.number<std::int64_t>("a tag"));
      if (is_wanted && row >= 0) array.rows.push_back(row);
      for (int c = 0; c < header.components; ++c) {
        auto const value = in.value<double>("a value");
        if (is_wanted && row >= 0) array.values.push_back(value);
      }
    }
  }

  /// Items without a value get NaN.
  NamedArrays take(std::size_t rows, std::string const& file, std::vector<std::string>& notes) {
    NamedArrays whole;
    for (auto const& [name, listed] : std::exchange(arrays_, {})) {
      std::string const array = file + ": array " + excerpt(name);
      // Filling up the sparsest would take memory out of all proportion to the file.
      if (listed.rows.size() * 16 < rows) {
        notes.push_back(text(array, " is left out, as it has only ", listed.rows.size(), " of ",
                             rows, " rows"));
        continue;
      }
      if (listed.has_other_steps) notes.push_back(array + " has several steps; the first is kept");
      std::size_t const width = listed.components;
      std::vector<double> values(rows * width, std::nan(""));
      for (std::size_t i = 0; i < listed.rows.size(); ++i) {
        std::copy_n(&listed.values[i * width], width, &values[listed.rows[i] * width]);
      }
      whole[name] = {listed.components, std::move(values)};
    }
    return whole;
  }

 private:
  struct Header {
    std::string name = "data";
    std::int64_t step = 0;
    int components = 0;
    std::size_t rows = 0;
  };

  struct Listed {
    std::int64_t step;
    int components;
    bool has_other_steps = false;
    std::vector<std::int32_t> rows = {};
    std::vector<double> values = {};
  };

  static Header read_header(Scanner& in) {
    auto const count = [&](char const* what) {
      return in.checked_count(in.number<int>(what), 2, what);
    };
    Header header;
    for (std::size_t k = 0, strings = count("string tags"); k < strings; ++k) {
      in.next_row("a string tag");
      auto const name = unquoted(in.rest_of_line());
      if (k == 0 && !name.empty()) header.name = name;
    }
    for (std::size_t left = count("real tags"); left > 0; --left) in.number<double>("a time");
    std::size_t const integers = count("integer tags");
    if (integers < 3) in.fail("an array needs three integer tags, and this has ", integers);
    header.step = in.number<std::int64_t>("a time step");
    header.components = in.number<int>("the number of components");
    if (header.components < 1 || header.components > max_array_components) {
      in.fail("an array has ", header.components, " components; it must be 1 to ",
              max_array_components);
    }
    header.rows = checked_items(in, in.number<std::int64_t>("the number of rows"), 4, "rows");
    for (std::size_t k = 3; k < integers; ++k) in.number<std::int64_t>("a partition");
    if (in.is_binary()) in.rest_of_line();
    return header;
  }

  std::map<std::string, Listed> arrays_;
};

}  // namespace kordis::detail
