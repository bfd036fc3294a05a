#include "kordis/cases/detail/drug_table.hpp"

#include "support/catch.hpp"

namespace {

using Factors = std::map<std::string, double>;

Factors factors_in(std::string const& table, std::string const& drug = "Quinidine",
                   double dose = 4) {
  return kordis::detail::DrugTable({"d.csv", table}).factors(drug, dose);
}

}  // namespace

TEST_CASE("A table of drugs reads the same in either form", "[io]") {
  for (auto const* table :
       {"drug,current,ic50,hill\nquinidine,IKr,4,0.8\nother,IKr,1,1\nquinidine,ICaL,2,2\n",
        "drug,IKr_ic50,ICaL_ic50,ICaL_hill,INa_ic50\nquinidine,4,2,2,\nother,,,,7\n",
        "Drug data, part 2\r\nCompound;Channel;IC50 (\xC2\xB5M);Hill coefficient;Source\r\n"
        "QUINIDINE;hERG;4,0;;2016\r\nquinidine;Cav1.2;2;2,0;\r\n",
        "\"\",\"drug\",\"hERG_IC50_nM\",\"hERG_h\",\"ICaL IC50 [nM]\",\"ICaL_h\",\"Ito_IC50\","
        "\"Cmax\"\n\"1\",\"quinidine\",4,NA,2,2,NA,3237\n",
        "drug current ic50 hill unit\nquinidine IKr 4 1 nM\nquinidine ICaL 2 2 nM\n"}) {
    CAPTURE(table);
    CHECK(factors_in(table) == Factors{{"IKr", 0.5}, {"ICaL", 0.2}});
    CHECK(factors_in(table, "quinidine", 0) == Factors{{"IKr", 1}, {"ICaL", 1}});
  }
}

TEST_CASE("A table of drugs that could mean two things is refused", "[io]") {
  auto const refused = [](std::string const& table, std::string const& message) {
    CHECK_THROWS_WITH(factors_in(table), Says(message));
  };
  refused("drug,current,ic50\nquinidin,IKr,1\n", "did you mean 'quinidin'");
  refused("drug,current,ic50,hil\nquinidine,IKr,1,2\n", "d.csv:1: unknown column 'hil'");
  refused("drug,current,pIC50\nquinidine,IKr,6\n", "unknown column 'pIC50'");
  refused("drug,current,ic50\nquinidine,IKr,1\nquinidine,hERG,2\n", "d.csv:3: 'quinidine' has a s");
  refused("drug,current,ic50\nquinidine,IKr,1\n,INa,2\n", "d.csv:3: the row names no drug");
  refused("drug,current,ic50\nquinidine,IKr,0\n", "must be positive");
  refused("drug,current,ic50\nquinidine,IKr,>30\n", "is not a number");
  refused("drug,current,ic50,unit\na,IKr,1,nM\nb,IKr,1,uM\n", "d.csv:3: the IC50s are in both");
  refused("drug,IKr_ic50 (nM),INa_ic50 (uM)\na,1,1\n", "d.csv:1: the IC50s are in both");
  refused("drug,IKr_ic50,IKs_hill\na,1,1\n", "'IKs_hill' has no column of IC50s");
  refused("drug,ic50\nquinidine,1\n", "needs the columns");
  refused("", "needs the columns");
  CHECK_THROWS_WITH(factors_in("drug,IKr_ic50\na,1\n", "a", -1), Says("the dose must be"));
}

TEST_CASE("A drug's currents take a model's spelling, or are found lacking", "[io]") {
  using kordis::detail::fit_to_model;
  std::vector<std::string> lacking;
  CHECK(fit_to_model({{"IKr", 0.5}, {"INaL", 0.1}}, {"i_Kr", "i_Na"}, lacking) ==
        Factors{{"i_Kr", 0.5}});
  CHECK(lacking == std::vector<std::string>{"INaL"});
  CHECK_THROWS_WITH(fit_to_model({{"IKrr", 0.5}}, {"IKr"}, lacking), Says("did you mean 'IKr'"));
}
