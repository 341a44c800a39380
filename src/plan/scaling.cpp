#include "plan/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ferry {
namespace {

constexpr int kStepsOfOne = 50;  // exponents are tried in steps of 1 / this
constexpr int kHighestExponent = 4;
constexpr double kNearlyAsWell = 4;  // in chi-square: two standard errors
constexpr double kLeastTellingGrowth = 1.5;
constexpr double kWidestTrusted = 4;
constexpr double kWorstMiss = 3;  // times the noise

struct Curve {
    double exponent = 0;
    double misfit = 0;      // chi-square
    double worst_miss = 0;  // in units of the noise
    double at_full = 0;
};

double error_of(const Observation& one, Noise noise) { return noise.share * one.cost + noise.amount; }

// Weighted least squares, with neither term below 0. Sizes count in units of the full size.
Curve fit_with(double exponent, const std::vector<Observation>& seen, Noise noise, double full_size) {
    const auto term = [&](const Observation& one) { return std::pow(one.size / full_size, exponent); };
    const auto mean = [&](const auto& of) {
        double sum = 0;
        double weights = 0;
        for (const auto& one : seen) {
            const auto weight = std::pow(error_of(one, noise), -2);
            sum += weight * of(one);
            weights += weight;
        }
        return sum / weights;
    };
    const auto mean_term = mean(term);
    const auto mean_cost = mean([](const auto& one) { return one.cost; });
    const auto spread = mean([&](const auto& one) { return std::pow(term(one) - mean_term, 2); });
    const auto together = mean([&](const auto& one) { return (term(one) - mean_term) * one.cost; });
    auto factor = spread > 0 ? std::max(together / spread, 0.0) : 0;
    auto base = mean_cost - factor * mean_term;
    if (base < 0) {
        base = 0;
        factor = (together + mean_term * mean_cost) / (spread + mean_term * mean_term);
    }
    Curve curve{.exponent = exponent, .at_full = base + factor};
    for (const auto& one : seen) {
        const auto miss = std::abs(base + factor * term(one) - one.cost) / error_of(one, noise);
        curve.misfit += miss * miss;
        curve.worst_miss = std::max(curve.worst_miss, miss);
    }
    return curve;
}

// Growth that the noise hides is taken to be linear at most.
Extrapolation without_growth(const Observation& costliest, double reach, Noise noise) {
    Extrapolation flat{0, costliest.cost, costliest.cost};
    flat.high = flat.likely + error_of(costliest, noise) * std::max(reach, 1.0);
    if (flat.high > 1.5 * flat.likely) flat.doubt = "the sizes are too small to show whether it grows";
    return flat;
}

}  // namespace

Extrapolation extrapolate(const std::vector<Observation>& seen, Noise noise, double full_size) {
    const auto [cheapest, costliest] = std::ranges::minmax(seen, {}, &Observation::cost);
    const auto reach = full_size / std::ranges::max(seen, {}, &Observation::size).size;
    if (seen.size() == 1) {
        return {1, costliest.cost * reach, costliest.cost * std::min(reach, 1.0),
                costliest.cost * reach * std::max(reach, 1.0), "one size shows no growth, so linear growth is assumed"};
    }
    if (costliest.cost - cheapest.cost < 2 * error_of(costliest, noise)) return without_growth(costliest, reach, noise);
    // One step of a heap, on top of much that does not grow, would pass for the start of any power.
    const bool has_barely_grown = costliest.cost < kLeastTellingGrowth * cheapest.cost;
    std::vector<Curve> curves;
    for (int step = kStepsOfOne / 2;
         step <= (seen.size() > 2 && !has_barely_grown ? kHighestExponent : 2) * kStepsOfOne; ++step) {
        curves.push_back(fit_with(static_cast<double>(step) / kStepsOfOne, seen, noise, full_size));
    }
    const auto best = std::ranges::min(curves, {}, &Curve::misfit);
    // Where even the best curve misses by more than the noise, the noise was larger than thought.
    const auto unit = std::max(1.0, best.misfit / std::max(1.0, static_cast<double>(seen.size()) - 3));
    std::erase_if(curves, [&](const Curve& curve) { return curve.misfit > best.misfit + kNearlyAsWell * unit; });
    // Most programs have a whole exponent, and noise should not talk them out of it.
    const auto whole = std::ranges::min(
        curves, {}, [](const Curve& curve) { return std::pair(std::fmod(curve.exponent, 1) != 0, curve.misfit); });
    const auto [low, high] = std::ranges::minmax(curves, {}, &Curve::at_full);
    // The noise is in the factor too, and the true exponent may lie between two that were tried.
    const auto slack = (1 + 2 * noise.share) * std::pow(std::max(reach, 1.0), 0.5 / kStepsOfOne);
    Extrapolation result{whole.exponent, whole.at_full, low.at_full / slack, high.at_full * slack};
    if (result.high > kWidestTrusted * result.low)
        result.doubt = "the sizes are too close together, or too far from the full one; add larger ones";
    if (seen.size() == 2) result.doubt = "two sizes cannot tell linear growth from quadratic";
    if (best.exponent == kHighestExponent)
        result.doubt = "it grows faster than the fourth power, and so by more than this";
    if (has_barely_grown && reach > 1) result.doubt = "the sizes are too small to show how it grows; add larger ones";
    if (best.worst_miss > kWorstMiss) result.doubt = "the measurements do not lie on a smooth curve";
    return result;
}

}  // namespace ferry
