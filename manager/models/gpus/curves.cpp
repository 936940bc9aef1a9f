#include "models/gpus/curves.h"

#include <algorithm>
#include <map>

#include "connection/text.h"
#include "models/gpus/sliders.h"

namespace divvy::manager {
namespace {

double x_of(Time time) {
    return 1000 * time.time_since_epoch().count();
}

// A horizontal part of a curve needs only its two end points.
void add_point(QList<QPointF>& points, QPointF point) {
    const qsizetype count = points.size();
    if (count >= 2 && points[count - 1].y() == point.y() && points[count - 2].y() == point.y())
        points.removeLast();
    points << point;
}

// Where projects take turns, the one whose turn it is has all of BOINC's part.
Share planned_for(const GpuReport& gpu, const std::string& url) {
    for (const SliceReport& slice : gpu.slices) {
        if (is_held_by(slice, url)) return slice.asked;
    }
    return {};
}

}  // namespace

void Trail::record(const GpuReport& gpu, const Rows<ProjectRow>& projects, Time now) {
    constexpr Seconds longest_gap{15};
    if (now < last_) curves_.clear();
    if (now - last_ > longest_gap) last_ = now;
    for (const auto& project : projects) {
        const std::string url = project->key.toStdString();
        const std::optional<Share> measured = measured_for(gpu, url);
        // A project that has never had the card would only draw over the axis.
        const bool has_line = std::ranges::count(curves_, project->key, &Curve::project_url) > 0;
        if (!has_line && planned_for(gpu, url) == Share{} && measured == Share{}) continue;
        if (measured) extend(project->key, false, *measured, now);
        if (measured || gpu.sharing != "mixed")
            extend(project->key, true, planned_for(gpu, url), now);
    }
    last_ = now;
    const double start = x_of(now - length);
    for (Curve& curve : curves_) {
        while (curve.points.size() > 1 && curve.points[1].x() < start) curve.points.removeFirst();
    }
    std::erase_if(curves_, [&](const Curve& curve) { return curve.points.back().x() < start; });
}

void Trail::extend(const QString& url, bool is_dashed, Share share, Time now) {
    auto curve = std::ranges::find_if(curves_, [&](const Curve& each) {
        return each.project_url == url && each.is_dashed == is_dashed &&
               each.points.back().x() == x_of(last_);
    });
    if (curve == curves_.end()) curve = curves_.insert(curve, {url, is_dashed});
    add_point(curve->points, {x_of(now), std::round(share.percent())});
}

std::vector<Curve> curves_of(const GpuHistory& history, Time from, Time to, Seconds step) {
    const auto step_of = [&](Time time) { return std::floor(time.time_since_epoch() / step); };
    std::map<std::string, std::map<double, ProjectUse>> uses;
    for (const UsePeriod& period : history.periods) {
        for (const ProjectUse& use : period.uses) {
            ProjectUse& sum = uses[use.project_url][step_of(period.start)];
            sum.held += use.held;
            if (use.busy) sum.busy = sum.busy.value_or(Seconds{}) + *use.busy;
        }
    }
    std::vector<Curve> curves;
    for (auto& [url, steps] : uses) {
        Curve given{qt(url), true};
        Curve used{qt(url), false};
        for (Time start{step * step_of(from)}; start < to; start += step) {
            const Time end = std::min(to, start + step);
            const ProjectUse& use = steps[step_of(start + step / 2)];
            for (const Time edge : {start, end}) {
                add_point(given.points, {x_of(edge), 100 * use.held / (end - start)});
                if (use.busy || use.held == Seconds{0})
                    add_point(used.points,
                              {x_of(edge), 100 * use.busy.value_or(Seconds{}) / (end - start)});
            }
            if (used.points.empty() || used.points.back().x() == x_of(end)) continue;
            curves.push_back(std::exchange(used, {qt(url), false}));
        }
        curves.push_back(given);
        if (!used.points.empty()) curves.push_back(used);
    }
    return curves;
}

Curve curve_of(const CreditHistory& history, int measure) {
    Curve curve{history.project_url};
    for (const CreditDay& day : history.days)
        curve.points << QPointF{x_of(day.day), day.credit.at(measure)};
    std::ranges::sort(curve.points, {}, &QPointF::x);
    return curve;
}

// A project's last credit figure is repeated until it reports another.
Curve total_of(const std::vector<Curve>& curves) {
    std::map<double, double> changes;
    for (const Curve& curve : curves) {
        double last = 0;
        for (const QPointF& point : curve.points)
            changes[point.x()] += point.y() - std::exchange(last, point.y());
    }
    Curve total;
    double sum = 0;
    for (const auto& [day, change] : changes) total.points << QPointF{day, sum += change};
    return total;
}

}  // namespace divvy::manager
