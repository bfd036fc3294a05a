#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kordis/io/detail/scanner.hpp"
#include "kordis/io/mesh_data.hpp"

namespace kordis::detail {

using NamedArrays = std::map<std::string, io::DataArray>;

inline bool all_whole(std::vector<double> const& values) {
  return std::all_of(values.begin(), values.end(), is_whole<>);
}

inline void require_array_rows(std::string const& name, io::DataArray const& array,
                               std::size_t rows) {
  if (array.components < 1 || array.values.size() != rows * array.components) {
    throw InputError(text("array '", name, "' has ", array.values.size(), " values, not ", rows,
                          " rows of ", array.components));
  }
}

/// Some tools give NaN to the cells that have no tag.
inline bool may_be_tags(io::DataArray const& array) {
  return array.components == 1 &&
         std::all_of(array.values.begin(), array.values.end(),
                     [](double value) { return std::isnan(value) || is_whole(value); });
}

inline bool may_be_directions(io::DataArray const& array) { return array.components == 3; }

inline std::vector<std::int32_t> as_tags(io::DataArray const& array) {
  std::vector<std::int32_t> tags;
  tags.reserve(array.values.size());
  for (double const value : array.values)
    tags.push_back(std::isnan(value) ? 0 : static_cast<std::int32_t>(value));
  return tags;
}

inline std::vector<std::string> names_where(NamedArrays const& arrays,
                                            bool (*fits)(io::DataArray const&)) {
  std::vector<std::string> names;
  for (auto const& [name, array] : arrays) {
    if (fits(array)) names.push_back(excerpt(name));
  }
  return names;
}

inline std::string list_candidates(std::vector<std::string> const& names) {
  return names.empty() ? "no array of the mesh would do" : "these arrays would do: " + join(names);
}

inline std::string list_directions(io::MeshData const& data) {
  auto names = names_where(data.cell_data, may_be_directions);
  for (auto const& name : names_where(data.point_data, may_be_directions)) names.push_back(name);
  return list_candidates(names);
}

inline std::vector<std::int32_t> named_tags(NamedArrays const& cells, std::string const& name) {
  auto const found = cells.find(name);
  if (found != cells.end() && may_be_tags(found->second)) return as_tags(found->second);
  throw InputError(text("the cells have no array ", excerpt(name),
                        " of whole numbers to take the tags from; ",
                        list_candidates(names_where(cells, may_be_tags))));
}

/// The array of this name if it has three components, or null.
inline io::DataArray const* find_vectors(NamedArrays const& arrays, std::string const& name) {
  auto const found = arrays.find(name);
  return found != arrays.end() && found->second.components == 3 ? &found->second : nullptr;
}

inline Vec3<double> vector_at(io::DataArray const& array, std::size_t row) {
  return {array.values[3 * row], array.values[3 * row + 1], array.values[3 * row + 2]};
}

/// Keeps the listed rows, which ascend.
template <class T>
void keep_rows(std::vector<T>& values, std::vector<std::int32_t> const& kept,
               std::size_t width = 1) {
  for (std::size_t i = 0; i < kept.size(); ++i) {
    for (std::size_t c = 0; c < width; ++c) values[i * width + c] = values[kept[i] * width + c];
  }
  values.resize(kept.size() * width);
}

inline void keep_rows(NamedArrays& arrays, std::vector<std::int32_t> const& kept) {
  for (auto& entry : arrays) keep_rows(entry.second.values, kept, entry.second.components);
}

}  // namespace kordis::detail
