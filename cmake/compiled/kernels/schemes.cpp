#include "kordis/parallel/detail/owned_rows.hpp"
#include "kordis/tissue/detail/explicit_scheme.hpp"
#include "kordis/tissue/detail/implicit_scheme.hpp"
#include "kordis/tissue/detail/nodal.hpp"
#include "kordis/tissue/detail/volume_space.hpp"

namespace kordis::detail {

template OwnedRows<DefaultExec> collect_rows(DefaultExec const&, CsrMatrix<DefaultExec> const&,
                                             Partition const&, std::vector<std::int32_t> const&);
template Discretisation<DefaultExec> nodal_discretisation<DefaultExec>(
    DefaultExec const&, Rows<double const, 3, DefaultExec> const&, Partition const&,
    CsrMatrix<DefaultExec> const&, Array<double, DefaultExec> const&);
template Diffusion<DefaultExec, double> make_explicit<double>(DefaultExec const&,
                                                              Discretisation<DefaultExec> const&,
                                                              MassCorrection<DefaultExec> const&);
template Diffusion<DefaultExec, float> make_explicit<float>(DefaultExec const&,
                                                            Discretisation<DefaultExec> const&,
                                                            MassCorrection<DefaultExec> const&);
template Diffusion<DefaultExec, double> make_implicit<double>(DefaultExec const&,
                                                              Discretisation<DefaultExec> const&,
                                                              Partition const&,
                                                              CsrMatrix<DefaultExec> const&,
                                                              LinearSolver<DefaultExec> const&);
template Diffusion<DefaultExec, float> make_implicit<float>(DefaultExec const&,
                                                            Discretisation<DefaultExec> const&,
                                                            Partition const&,
                                                            CsrMatrix<DefaultExec> const&,
                                                            LinearSolver<DefaultExec> const&);
template Discretisation<DefaultExec> volume_discretisation<DefaultExec>(
    DefaultExec const&, Rows<double const, 3, DefaultExec> const&,
    Rows<std::int32_t const, 4, DefaultExec> const&, Partition const&, Array<Tensor3, DefaultExec>);
template void require_decay(DefaultExec const&, DiffusionScheme<DefaultExec, double>&,
                            Array<double, DefaultExec> const&, int);
template void require_decay(DefaultExec const&, DiffusionScheme<DefaultExec, float>&,
                            Array<double, DefaultExec> const&, int);

}  // namespace kordis::detail
