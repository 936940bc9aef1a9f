// Small widgets and dialogs that all pages use. None takes its text for markup, or blocks.
#pragma once

#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QPushButton>
#include <functional>

#include "models/properties.h"

namespace divvy::manager {

using Handler = std::function<void()>;

QLabel* plain_label(const QString& text = {});
QLabel* paragraph(const QString& text = {});
QLabel* faint(QLabel* label);
QLabel* heading(const QString& text, double scale = 1);
QLabel* alarm_paragraph();
QComboBox* choice_box(const QString& name, const QStringList& choices = {});
QWidget* swatch(const QColor& colour);

QPushButton* button(const QString& text, const Handler& on_click);
QPushButton* button_for(QAction* command);
QAction* action(const QString& text, QObject* parent, const Handler& on_trigger,
                const QKeySequence& keys = {});

QWidget* scrolling(QWidget* content);

// The unit of lengths that follow the font.
int em(const QWidget* widget);

// With its layout, so that the widget can be filled afresh.
void remove_children(QWidget* widget);

// Deletes the dialog once it is closed.
void present(QDialog* dialog);

void confirm(QWidget* parent, const QString& question, const QString& consequence,
             const QString& verb, const Handler& on_yes);
void show_properties(QWidget* parent, const QString& title, const Properties& properties);

// Does nothing with a URL that is not http or https.
void open_link(const QString& url);

}  // namespace divvy::manager
