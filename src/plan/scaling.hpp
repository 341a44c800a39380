// How a cost grows with a size: fits `base + factor * size ^ exponent`, and goes beyond the sizes that were measured.
#pragma once

#include <string>
#include <vector>

namespace ferry {

struct Observation {
    double size = 0;
    double cost = 0;
};

// How far one measurement is likely to be off.
struct Noise {
    double share = 0;
    double amount = 0;
};

struct Extrapolation {
    double exponent = 0;  // 0 if the cost does not grow
    double likely = 0;
    // Of all the curves that fit nearly as well.
    double low = 0;
    double high = 0;
    std::string doubt;  // why the fit is poor, if it is
    void fields(auto& visit) {
        visit("exponent", exponent)("likely", likely)("low", low)("high", high)("doubt", doubt);
    }
};

// The sizes must be above 0, and there must be one at least.
Extrapolation extrapolate(const std::vector<Observation>& seen, Noise noise, double full_size);

}  // namespace ferry
