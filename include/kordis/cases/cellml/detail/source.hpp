#pragma once

#include <algorithm>
#include <cctype>
#include <pugixml.hpp>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "kordis/core/detail/require.hpp"
#include "kordis/io/detail/input_file.hpp"

namespace kordis::detail {

/// A CellML file with all that it imports, and the generator's options from the file beside it.
class CellmlSource {
 public:
  explicit CellmlSource(Path const& path) : options_file_(path.string() + ".options") {
    add(path);
    if (!file_exists(options_file_)) return;
    std::istringstream words(read_text_file(options_file_));
    for (std::string word; words >> word;) options_.push_back(word);
    bytes_ += join(options_, "\n");
    meaning_ += join(options_, "\n");
  }

  /// The file's own name for its model.
  std::string const& name() const { return name_; }
  Path const& options_file() const { return options_file_; }
  std::vector<std::string> const& options() const { return options_; }
  std::string const& bytes() const { return bytes_; }
  /// Without paths, comments, indentation, line ends or encoding, which copies may differ in.
  std::string const& meaning() const { return meaning_; }

 private:
  static std::string_view local_name(std::string_view name) {
    return name.substr(name.find(':') + 1);
  }

  static std::string percent_decoded(std::string const& address) {
    auto const is_digit = [&](std::size_t at) {
      return at < address.size() && std::isxdigit(static_cast<unsigned char>(address[at])) != 0;
    };
    std::string path;
    for (std::size_t i = 0; i < address.size(); ++i) {
      if (address[i] == '%' && is_digit(i + 1) && is_digit(i + 2)) {
        path += static_cast<char>(std::stoi(address.substr(i + 1, 2), nullptr, 16));
        i += 2;
      } else {
        path += address[i];
      }
    }
    return path;
  }

  struct Walker : pugi::xml_tree_walker {
    std::string meaning;
    std::vector<std::string> imports;

    bool for_each(pugi::xml_node& node) override {
      meaning += std::to_string(depth()) + '<' + node.name() + ' ' + node.value();
      bool const is_import = depth() == 1 && local_name(node.name()) == "import";
      for (auto const& attribute : node.attributes()) {
        if (is_import && local_name(attribute.name()) == "href") {
          imports.emplace_back(attribute.value());
        } else {
          meaning += std::string(" ") + attribute.name() + '=' + attribute.value();
        }
      }
      return true;
    }
  };

  void add(Path const& path) {
    std::string const content = read_file(path);
    pugi::xml_document document;
    auto const parsed = document.load_buffer(content.data(), content.size(),
                                             pugi::parse_default | pugi::parse_trim_pcdata);
    if (!parsed) {
      std::string_view const before = std::string_view(content).substr(0, parsed.offset);
      throw InputError(text(path.string(), ":", 1 + std::count(before.begin(), before.end(), '\n'),
                            ": is not XML: ", parsed.description()));
    }
    if (bytes_.empty()) name_ = document.document_element().attribute("name").value();
    Walker walker;
    document.traverse(walker);
    bytes_ += text(content.size(), ":", content);
    meaning_ += walker.meaning;

    // The generator refuses a circle of imports, and addresses that are not files.
    Path const resolved = resolved_path(path);
    if (!importing_.insert(resolved).second) return;
    for (auto const& address : walker.imports) {
      if (address.empty() || address.find("://") != std::string::npos) continue;
      with_context(path.string() + " imports",
                   [&] { add(path.parent_path() / percent_decoded(address)); });
    }
    importing_.erase(resolved);
  }

  Path options_file_;
  std::string name_;
  std::vector<std::string> options_;
  std::string bytes_;
  std::string meaning_;
  std::set<Path> importing_;
};

}  // namespace kordis::detail
