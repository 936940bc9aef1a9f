#include "views/gpus/unit_map.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>

#include "connection/text.h"
#include "model/config/policy.h"
#include "models/plain_text.h"
#include "models/quantities.h"
#include "views/widgets/theme.h"
#include "views/widgets/widgets.h"

namespace divvy::manager {

UnitMap::UnitMap() {
    setAccessibleName(Tr::tr("Compute units"));
    setMinimumHeight(9 * em(this));
    setMaximumHeight(17 * em(this));
}

void UnitMap::show_gpu(const GpuReport& gpu, bool is_preview, const Rows<ProjectRow>& projects) {
    units_ = std::clamp(gpu.units.value_or(1), 1, most_compute_units);
    patches_ = patches_of(gpu, is_preview);
    QStringList lines;
    if (is_preview) lines << Tr::tr("Preview");
    for (const Patch& patch : patches_) lines << description_of(patch, units_);
    const bool has_same_colours =
        std::ranges::equal(projects, projects_, {}, &ProjectRow::key, &ProjectRow::key);
    if (lines.join("; ") == accessibleDescription() && has_same_colours) return;
    is_preview_ = is_preview;
    projects_ = projects;
    setAccessibleDescription(lines.join("; "));
    update();
}

QRectF UnitMap::field() const {
    return QRectF{rect()}.adjusted(0, 0, 0, -1.4 * em(this));
}

// A desktop's share of under a percent of the time would be thinner than a pixel.
QRectF UnitMap::rect_of(const Patch& patch) const {
    constexpr double least_height = 4;
    const QRectF whole = field();
    const double unit = whole.width() / units_;
    const double height = (patch.to - patch.from).fraction() * whole.height();
    return {patch.units.first * unit, (1 - patch.to.fraction()) * whole.height(),
            patch.units.count * unit,
            patch.holder == Patch::Holder::desktop ? std::max(height, least_height) : height};
}

void UnitMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter{this};
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Patch& patch : patches_) paint_patch(painter, patch);
    paint_units(painter);
    for (const Patch& patch : patches_) paint_name(painter, patch);
    paint_scale(painter);
}

void UnitMap::paint_patch(QPainter& painter, const Patch& patch) const {
    const QColor base = palette().color(QPalette::Base);
    const QColor text = palette().color(QPalette::Text);
    const QRectF area = rect_of(patch);
    if (patch.holder == Patch::Holder::desktop) {
        const int stride = em(this) / 2;
        painter.fillRect(area, blend(base, text, 0.16));
        painter.setClipRect(area);
        painter.setPen(QPen{blend(base, text, 0.42), 1.5});
        for (int x = -height(); x < area.right(); x += stride)
            painter.drawLine(x, height(), x + height(), 0);
        painter.setClipping(false);
    } else if (patch.holder == Patch::Holder::nobody) {
        painter.fillRect(area, blend(base, text, 0.07));
    } else {
        const QColor colour = colour_of(patch.project_url, projects_);
        painter.fillRect(area, patch.is_idle || !isEnabled() ? blend(base, colour, 0.4) : colour);
    }
    if (!patch.from.is_zero())
        painter.fillRect(QRectF{area.left(), area.bottom() - 0.5, area.width(), 1}, base);
}

// The gaps between units are painted over the patches.
void UnitMap::paint_units(QPainter& painter) const {
    const QRectF whole = field();
    const double unit = whole.width() / units_;
    const double gap = std::clamp(unit / 10, 1.0, em(this) / 3.0);
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (int number = 1; number < units_ && unit >= 3; ++number) {
        painter.fillRect(
            QRectF{std::round(number * unit - gap / 2), 0, std::round(gap), whole.height() + 1},
            palette().color(QPalette::Base));
    }
    painter.setRenderHint(QPainter::Antialiasing);
}

void UnitMap::paint_name(QPainter& painter, const Patch& patch) const {
    const QRectF area = rect_of(patch);
    const int room = static_cast<int>(area.width()) - em(this);
    if (area.height() < em(this) + 2 || room < 2 * em(this)) return;
    const QString share = patch.is_idle ? Tr::tr("idle") : percent_text(patch.area(units_));
    const bool has_two_lines = area.height() > 3 * em(this);
    const QString words =
        has_two_lines
            ? fontMetrics().elidedText(patch.name.simplified(), Qt::ElideRight, room) + '\n' + share
            : fontMetrics().elidedText(patch.name.simplified() + "  " + share, Qt::ElideRight,
                                       room);
    const QRectF label = painter.boundingRect(area, Qt::AlignCenter, words)
                             .adjusted(-6, has_two_lines ? -3 : 0, 6, has_two_lines ? 3 : 0);
    painter.setPen(Qt::NoPen);
    painter.setBrush(palette().color(QPalette::Base));
    painter.drawRoundedRect(label, 4, 4);
    painter.setPen(palette().color(QPalette::Text));
    painter.drawText(area, Qt::AlignCenter, words);
}

// The desktop is named here where its patch is too small for that.
void UnitMap::paint_scale(QPainter& painter) const {
    const QRectF line{0, field().bottom() + 3, field().width(), 1.0 * em(this)};
    const auto desktop = std::ranges::find(patches_, Patch::Holder::desktop, &Patch::holder);
    const bool is_in_time =
        std::ranges::any_of(patches_, [](const Patch& patch) { return !patch.from.is_zero(); });
    QString left = Tr::tr("Unit 0");
    if (desktop != patches_.end() &&
        (rect_of(*desktop).width() < 3 * em(this) || rect_of(*desktop).height() < em(this) + 2))
        left = Tr::tr("▨ Desktop %1").arg(percent_text(desktop->area(units_)));
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(line, Qt::AlignLeft | Qt::AlignAbsolute, left);
    if (units_ > 1)
        painter.drawText(line, Qt::AlignRight | Qt::AlignAbsolute,
                         Tr::tr("Unit %1").arg(units_ - 1));
    if (is_preview_) painter.setPen(palette().color(QPalette::Link));
    painter.drawText(line, Qt::AlignHCenter,
                     is_preview_  ? Tr::tr("Preview: let go to apply")
                     : is_in_time ? Tr::tr("Height is time")
                                  : QString{});
}

bool UnitMap::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* const help = static_cast<QHelpEvent*>(event);
    QString text;
    for (const Patch& patch : patches_) {
        if (rect_of(patch).contains(help->pos())) text = description_of(patch, units_);
    }
    QToolTip::showText(help->globalPos(), tool_tip(text), this);
    return true;
}

}  // namespace divvy::manager
