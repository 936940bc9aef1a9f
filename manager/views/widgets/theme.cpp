#include "views/widgets/theme.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <algorithm>

namespace divvy::manager {
namespace {

// Okabe and Ito's palette, which is told apart under each common kind of colour blindness. The
// order puts the most unlike first.
constexpr std::array<QRgb, 7> project_colours{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                              0x56b4e9, 0xd55e00, 0xf0e442};

class RoomyStyle : public QProxyStyle {
public:
    RoomyStyle() : QProxyStyle{"Fusion"} {}

    int pixelMetric(PixelMetric metric, const QStyleOption* option,
                    const QWidget* widget) const override {
        if (metric == PM_ToolBarExtensionExtent) return 7 * QFontMetrics{QFont{}}.height() / 2;
        const int usual = QProxyStyle::pixelMetric(metric, option, widget);
        const bool is_tight = metric == PM_TabBarTabVSpace || metric == PM_HeaderMargin ||
                              metric == PM_ToolBarItemSpacing;
        return is_tight ? usual + 4 : usual;
    }

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override {
        const QSize usual = QProxyStyle::sizeFromContents(type, option, size, widget);
        return type == CT_ToolButton ? usual + QSize{10, 4} : usual;
    }

    // The outline that Qt's Fusion style draws is invisible on a dark background.
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const QColor base = option->palette.color(QPalette::Base);
        if (element != PE_IndicatorCheckBox || base.lightness() >= 128) return;
        painter->save();
        painter->setPen(blend(base, option->palette.color(QPalette::Text), 0.5));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        // A long list of choices scrolls, and does not fill the screen.
        if (hint == SH_ComboBox_Popup || hint == SH_DialogButtonBox_ButtonsHaveIcons ||
            hint == SH_EtchDisabledText) {
            return 0;
        }
        return QProxyStyle::styleHint(hint, option, widget, data);
    }
};

QColor faint_colour(const QPalette& palette) {
    return blend(palette.color(QPalette::Base), palette.color(QPalette::Text), 0.66);
}

QPalette palette_of(const QColor& window, const QColor& base, const QColor& text,
                    const QColor& accent) {
    QPalette palette{blend(window, text, window.lightness() < 128 ? 0.08 : 0), window};
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(window, text, 0.45));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, blend(base, text, 0.035));
    palette.setColor(QPalette::PlaceholderText, faint_colour(palette));
    palette.setColor(QPalette::Mid, blend(base, text, 0.2));
    palette.setColor(QPalette::Highlight, QColor{0x2a6fbb});
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, accent);
    return palette;
}

}  // namespace

void set_up_style() {
    QApplication::setStyle(new RoomyStyle);
}

void apply_theme(Theme theme) {
    if (theme == Theme::light)
        return QApplication::setPalette(palette_of(0xf1f2f4, Qt::white, 0x1c1f23, 0x0b5cad));
    if (theme == Theme::dark)
        return QApplication::setPalette(palette_of(0x2b2e33, 0x1d1f23, 0xe6e8eb, 0x7db8f5));
    // An empty palette leaves every colour to the desktop. Its faint text is too faint for hints.
    QApplication::setPalette(QPalette{});
    QPalette palette;
    palette.setColor(QPalette::PlaceholderText, faint_colour(palette));
    QApplication::setPalette(palette);
}

QColor colour_of(const QString& project_url, const Rows<ProjectRow>& projects) {
    const auto found = std::ranges::find(projects, project_url, &ProjectRow::key);
    if (found == projects.end()) return 0x8a8f98;
    const auto place = static_cast<std::size_t>(found - projects.begin());
    const QColor colour{project_colours.at(place % project_colours.size())};
    return place / project_colours.size() % 2 == 0 ? colour : colour.darker(160);
}

QColor alarm_colour(const QPalette& palette) {
    return palette.color(QPalette::Base).lightness() < 128 ? 0xffa066 : 0xb03a00;
}

QColor blend(const QColor& a, const QColor& b, double part) {
    const auto mix = [part](int from, int to) { return qRound(from + (to - from) * part); };
    return {mix(a.red(), b.red()), mix(a.green(), b.green()), mix(a.blue(), b.blue())};
}

// Four compute units, of which the first is the desktop's.
QIcon app_icon(bool is_paused) {
    QIcon icon;
    for (const int size : {22, 48, 128}) {
        QPixmap picture{size, size};
        picture.fill(Qt::transparent);
        QPainter painter{&picture};
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(size / 22.0, size / 22.0);
        painter.setPen(Qt::NoPen);
        for (int unit = 0; unit < 4; ++unit) {
            painter.setBrush(
                QColor{unit == 0 || is_paused ? 0x8a8f98 : project_colours.at(unit - 1)});
            painter.drawRoundedRect(QRect{1 + 11 * (unit % 2), 1 + 11 * (unit / 2), 9, 9}, 2, 2);
        }
        painter.end();
        icon.addPixmap(picture);
    }
    return icon;
}

}  // namespace divvy::manager
