#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/io/detail/surface_names.hpp"

namespace kordis::detail {

KORDIS_ONCE bool has_word(std::string_view name, std::initializer_list<std::string_view> wanted) {
  std::vector<std::string> words(1);
  for (char const c : lowercase(name)) {
    if (c >= 'a' && c <= 'z') {
      words.back() += c;
    } else {
      words.emplace_back();
    }
  }
  return std::find_first_of(words.begin(), words.end(), wanted.begin(), wanted.end()) !=
         words.end();
}

KORDIS_ONCE unsigned usual_surface(std::string_view name) {
  auto const has = [&](std::initializer_list<std::string_view> wanted) {
    return has_word(name, wanted);
  };
  if (has({"base", "basal", "valve", "mv", "av", "tv", "pv", "mitral", "aortic", "tricuspid",
           "pulmonary"})) {
    return OnSurface::base;
  }
  if (has({"epi", "epicardium", "epicardial", "lvepi", "rvepi"})) return OnSurface::epi;
  if (has({"rv", "rvendo", "endorv"})) return OnSurface::rv;
  if (has({"endo", "endocardium", "endocardial"}))
    return has({"right"}) ? OnSurface::rv : OnSurface::lv;
  if (has({"lv", "lvendo", "endolv"})) return OnSurface::lv;
  return has({"apex"}) ? OnSurface::apex : 0;
}

KORDIS_ONCE std::vector<int> tags_named_as(TetMesh const& mesh, unsigned surface) {
  std::vector<int> tags;
  for (auto const& [tag, candidate] : mesh.surfaces) {
    if (usual_surface(candidate.name) == surface) tags.push_back(tag);
  }
  return tags;
}

}  // namespace kordis::detail
