#include "views/gpus/gpu_card.h"

#include <QPainter>
#include <QResizeEvent>

#include "connection/text.h"
#include "models/forms/card_switch.h"
#include "views/gpus/share_history.h"
#include "views/widgets/theme.h"

namespace divvy::manager {
namespace {

class Switch : public QCheckBox {
public:
    using QCheckBox::QCheckBox;

    QSize sizeHint() const override {
        return {fontMetrics().horizontalAdvance(text()) + 3 * em(this) + 4,
                qRound(1.3 * em(this)) + 6};
    }
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    bool hitButton(const QPoint& point) const override { return rect().contains(point); }

    void paintEvent(QPaintEvent* /*event*/) override {
        const QRectF track{width() - 2.4 * em(this) - 3, 3, 2.4 * em(this), height() - 6.0};
        const double radius = track.height() / 2;
        const QColor grey =
            blend(palette().color(QPalette::Base), palette().color(QPalette::Text), 0.4);
        QPainter painter{this};
        painter.setRenderHint(QPainter::Antialiasing);
        painter.drawText(rect(), Qt::AlignVCenter | Qt::AlignLeft | Qt::AlignAbsolute, text());
        painter.setPen(QPen{palette().color(QPalette::Highlight), 1.5});
        if (hasFocus())
            painter.drawRoundedRect(track.adjusted(-2, -2, 2, 2), radius + 2, radius + 2);
        painter.setPen(Qt::NoPen);
        painter.setBrush(isChecked() && isEnabled() ? palette().color(QPalette::Highlight) : grey);
        painter.drawRoundedRect(track, radius, radius);
        painter.setBrush(Qt::white);
        painter.drawEllipse(QPointF{isChecked() ? track.right() - radius : track.left() + radius,
                                    track.center().y()},
                            radius - 3, radius - 3);
    }
};

}  // namespace

GpuCard::GpuCard(const Desk& desk, const GpuReport& gpu)
    : Panel{Look::card},
      client_{desk.client()},
      control_{desk.session, desk.editor, gpu},
      is_used_{new Switch{Tr::tr("Use this GPU")}},
      sliders_{new SliderGrid{control_, client_}} {
    setAccessibleName(label_of(gpu));
    auto* const top = new QHBoxLayout;
    top->addWidget(title_, 1);
    top->addWidget(is_used_);
    auto* const controls = new QVBoxLayout;
    controls->addWidget(map_, 100);
    controls->addWidget(sliders_);
    controls->addStretch(1);
    halves_->setSpacing(3 * em(this) / 2);
    halves_->addLayout(controls, 3);
    halves_->addWidget(new ShareHistory{desk, gpu.id}, 2);
    auto* const parts = new QVBoxLayout{body_};
    parts->setContentsMargins(0, em(this) / 2, 0, 0);
    parts->setSpacing(em(this) * 3 / 4);
    parts->addLayout(halves_, 1);
    parts->addWidget(remarks_);
    auto* const column = new QVBoxLayout{this};
    column->setContentsMargins(QMargins{1, 1, 1, 1} * em(this));
    column->setSpacing(em(this) / 4);
    column->addLayout(top);
    column->addWidget(facts_);
    column->addWidget(sensors_);
    column->addWidget(why_unused_);
    column->addWidget(body_, 1);

    connect(&control_, &ShareControl::changed, this, [this] { refresh(); });
    connect(&control_, &ShareControl::failed, this, desk.complain);
    connect(is_used_, &QCheckBox::clicked, this,
            [this](bool is_on) { control_.switch_card(is_on); });
}

void GpuCard::resizeEvent(QResizeEvent* event) {
    if (event->size().width() != event->oldSize().width()) remarks_->setMinimumHeight(0);
    halves_->setDirection(width() < 62 * em(this) ? QBoxLayout::TopToBottom
                                                  : QBoxLayout::LeftToRight);
}

void GpuCard::refresh() {
    const GpuReport& gpu = control_.live();
    const bool is_used = gpu.unused_because.empty();
    title_->setText(name_of(gpu));
    facts_->setText(facts_of(gpu));
    sensors_->setText(sensors_of(gpu));
    sensors_->setVisible(!sensors_->text().isEmpty());
    is_used_->setChecked(is_used);
    is_used_->setVisible(!is_used || can_be_switched_off(gpu));
    why_unused_->setText(is_used ? QString{} : why_unused(gpu));
    why_unused_->setVisible(!is_used);
    body_->setVisible(is_used);
    if (!is_used) return;
    map_->show_gpu(control_.shown(), control_.is_previewing(), client_->projects);
    show_remarks(remarks_on(gpu));
    if (!sliders_->refresh()) return;
    // New widgets would come last in the window's order of Tab.
    QWidget* last = is_used_;
    for (QWidget* widget :
         sliders_->findChildren<QWidget*>() + QWidgetList{findChild<QComboBox*>()}) {
        if (widget->focusPolicy() != Qt::NoFocus) setTabOrder(std::exchange(last, widget), widget);
    }
}

void GpuCard::show_remarks(const std::vector<Remark>& remarks) {
    if (std::exchange(remarks_shown_, remarks) == remarks) return;
    // Remarks come and go with each task, and what is below them should stay still.
    if (remarks_->layout() != nullptr && remarks_->isVisible())
        remarks_->setMinimumHeight(remarks_->height());
    remove_children(remarks_);
    auto* const column = new QVBoxLayout{remarks_};
    column->setContentsMargins({});
    for (const auto& [text, warning] : remarks) {
        auto* const row = new QHBoxLayout;
        if (!warning.isEmpty()) row->addWidget(badge(warning), 0, Qt::AlignTop);
        row->addWidget(paragraph(text), 1);
        column->addLayout(row);
    }
    column->addStretch();
}

}  // namespace divvy::manager
