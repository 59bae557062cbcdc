//! Losses. Each turns a response and a linear predictor into a weighted least-squares problem
//! (McCullagh and Nelder's working weights and residuals), which is all that later steps see.

use crate::numeric::distribution::normal_tail;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Logit,
    Probit,
    Cloglog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    Squared,
    Binary(Link),
}

/// One row's part in the working problem.
pub(crate) struct Working {
    pub weight: f64,
    /// On the scale of the linear predictor.
    pub residual: f64,
    pub deviance: f64,
    /// The derivative of the weight's logarithm in the predictor, which Firth's correction needs.
    pub weight_slope: f64,
}

impl Link {
    pub fn named(name: &str) -> Self {
        match name {
            "probit" => Self::Probit,
            "cloglog" => Self::Cloglog,
            _ => Self::Logit,
        }
    }

    /// The probabilities of 1 and of 0, the slope of the first, and the slope of that slope's logarithm.
    fn curve(self, predictor: f64) -> [f64; 4] {
        match self {
            Self::Logit => {
                let small = (-predictor.abs()).exp();
                let (likely, unlikely) = (1.0 / (1.0 + small), small / (1.0 + small));
                let (one, zero) = if predictor > 0.0 { (likely, unlikely) } else { (unlikely, likely) };
                [one, zero, one * zero, zero - one]
            }
            Self::Probit => {
                let density = (-predictor * predictor / 2.0).exp() / std::f64::consts::TAU.sqrt();
                [normal_tail(-predictor), normal_tail(predictor), density, -predictor]
            }
            Self::Cloglog => {
                let hazard = predictor.exp();
                let zero = (-hazard).exp();
                [-(-hazard).exp_m1(), zero, hazard * zero, 1.0 - hazard]
            }
        }
    }

    /// The variance of the latent noise whose distribution function the inverse link is.
    pub fn latent_variance(self) -> f64 {
        match self {
            Self::Logit => std::f64::consts::PI.powi(2) / 3.0,
            Self::Probit => 1.0,
            Self::Cloglog => std::f64::consts::PI.powi(2) / 6.0,
        }
    }

    /// The predictors between which both probabilities stay above about 1e-13.
    fn usable(self) -> (f64, f64) {
        match self {
            Self::Logit => (-30.0, 30.0),
            Self::Probit => (-7.4, 7.4),
            Self::Cloglog => (-30.0, 3.4),
        }
    }
}

impl Loss {
    /// The mean response at a linear predictor.
    pub fn mean(self, predictor: f64) -> f64 {
        match self {
            Self::Squared => predictor,
            Self::Binary(link) => link.curve(predictor)[0],
        }
    }

    pub fn working(self, response: f64, predictor: f64) -> Working {
        let Self::Binary(link) = self else {
            let residual = response - predictor;
            return Working { weight: 1.0, residual, deviance: residual * residual, weight_slope: 0.0 };
        };
        let (low, high) = link.usable();
        let inside = predictor.clamp(low, high);
        let [one, zero, slope, bend] = link.curve(inside);
        let (weight, is_one) = (slope * slope / (one * zero), response == 1.0);
        let residual = if is_one { zero } else { -one } / slope;
        // Past the usable range a wrong prediction's deviance goes on along its tangent, as the score does.
        let beyond = (2.0 * weight * residual * (inside - predictor)).max(0.0);
        Working {
            weight,
            residual,
            deviance: beyond - 2.0 * if is_one { one } else { zero }.ln(),
            weight_slope: 2.0 * bend - slope * (zero - one) / (one * zero),
        }
    }
}
