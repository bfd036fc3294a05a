#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/monodomain/detail/plan.hpp"
#include "kordis/cases/monodomain/results.hpp"
#include "kordis/ecg/leads.hpp"
#include "kordis/fem/tet.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/io/detail/xdmf/series.hpp"

namespace kordis::detail {

inline cases::Traces empty_traces(std::vector<std::string> names) {
  cases::Traces traces;
  traces.columns.resize(names.size());
  traces.names = std::move(names);
  return traces;
}

inline void add_sample(cases::Traces& traces, double time_ms, std::vector<double> const& row) {
  traces.time_ms.push_back(time_ms);
  for (std::size_t k = 0; k < row.size(); ++k) traces.columns[k].push_back(row[k]);
}

inline void write_traces(cases::Traces const& traces, Path const& csv) {
  if (traces.names.empty()) return;
  OutputFile out(csv);
  out << "time_ms";
  for (auto const& name : traces.names) out << ',' << csv_text(name);
  out << '\n';
  for (std::size_t i = 0; i < traces.time_ms.size(); ++i) {
    std::vector<double> row{traces.time_ms[i]};
    for (auto const& column : traces.columns) row.push_back(column[i]);
    write_csv_numbers(out, row);
  }
  out.commit();
}

/// The columns of an ECG: the twelve leads if the standard electrodes are there, then all
/// electrodes, and then any bipolar leads.
class EcgColumns {
  using Electrodes = std::vector<cases::MonodomainCase::NamedPoint>;

 public:
  EcgColumns(CasePlan const& plan, cases::Reporter const& reporter)
      : standard_(names_of(plan.electrodes)) {
    auto const& missing = standard_.missing();
    if (!missing.empty() && missing.size() <= 3)
      reporter.warning("the twelve leads also need the electrodes " + join(missing));
    if (has_twelve()) names_.assign(twelve_lead_names.begin(), twelve_lead_names.end());
    for (auto const& one : plan.electrodes) names_.push_back("phi_" + one.name);
    auto const at = plan.member("ecg.bipolar");
    for (auto const& [name, pair] : plan.given.ecg.bipolar) {
      at.require(std::count(names_.begin(), names_.end(), name) == 0,
                 text("has ", name, ", which is the name of another lead"));
      names_.push_back(name);
      for (auto const& end : pair)
        poles_.push_back(with_context(
            at.name(), [&] { return index_of("electrode", end, names_of(plan.electrodes)); }));
    }
  }

  bool has_twelve() const { return standard_.missing().empty(); }
  std::vector<std::string> const& names() const { return names_; }

  std::vector<double> row(std::vector<double> const& potentials) const {
    std::vector<double> all;
    if (has_twelve()) {
      auto const leads = standard_.leads(potentials);
      all.assign(leads.begin(), leads.end());
    }
    all.insert(all.end(), potentials.begin(), potentials.end());
    for (std::size_t k = 0; k < poles_.size(); k += 2)
      all.push_back(potentials[poles_[k]] - potentials[poles_[k + 1]]);
    return all;
  }

 private:
  static std::vector<std::string> names_of(Electrodes const& electrodes) {
    std::vector<std::string> all;
    for (auto const& one : electrodes) all.push_back(one.name);
    return all;
  }

  StandardElectrodes standard_;
  std::vector<std::string> names_;
  std::vector<int> poles_;  ///< two electrodes for each bipolar lead
};

}  // namespace kordis::detail
