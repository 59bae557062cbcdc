// Eigen's matrices, blocks and maps are viewed in place.

#include <Eigen/Core>

#include "check.hpp"

int main() {
  const std::vector<double> values = coin_flips(30 * 40, 1), response = coin_flips(30, 2);
  const osre::Table expected = osre::fit_linear(osre::MatrixView::column_major(values, 30, 40), response).table();
  const auto fits = [&](const osre::MatrixView &x, const osre::MatrixView &y, const osre::Options &options = {}) {
    return same(osre::fit_linear(x, y, options).table(), expected);
  };
  const Eigen::Map<const Eigen::MatrixXd> x(values.data(), 30, 40);
  const Eigen::VectorXd y = Eigen::Map<const Eigen::VectorXd>(response.data(), 30);
  CHECK(fits(x, y));

  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> both(30, 41);
  both << y.cast<float>(), x.cast<float>();
  CHECK(fits(both.rightCols(40), both.col(0)));
  CHECK(osre::MatrixView(both.rightCols(40)).get()->data == &both(0, 1));

  const Eigen::MatrixXd across = both.transpose().cast<double>();
  CHECK(fits(across.bottomRows(40).transpose(), across.row(0).transpose()));
  CHECK(fits(x.cast<long>().eval(), (y.array() > 0.5).eval()));

  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(30);
  const Eigen::VectorXi targets = Eigen::VectorXi::LinSpaced(40, 0, 39);
  CHECK(fits(x, y, osre::Options().set("weights", ones).set("targets", targets)));
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(40, 40);
  CHECK(osre::fit_linear(x, y, osre::Options().set("precision", identity)).table().rows() == 40);
}
