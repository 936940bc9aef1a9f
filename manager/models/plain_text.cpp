#include "models/plain_text.h"

#include <QRegularExpression>
#include <QTextDocumentFragment>

namespace divvy::manager {
namespace {

// With no tag left in it, Qt's parser has only entities to decode.
QString decoded(QString text) {
    const QString html = "<p>|" + text.replace('<', "&lt;") + "|</p>";
    return QTextDocumentFragment::fromHtml(html).toPlainText().mid(1).chopped(1);
}

QString link_in(const QString& tag) {
    static const QRegularExpression href{R"(\shref\s*=\s*["']?([^"'\s>]*))",
                                         QRegularExpression::CaseInsensitiveOption};
    const QString url = decoded(href.match(tag).captured(1));
    return web_url(url) ? url : QString{};
}

void end_line(std::vector<Link>& runs) {
    if (!runs.empty() && runs.back().name != "\n") runs.push_back({"\n", {}});
}

}  // namespace

QString tool_tip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString caption(const QString& text) {
    return text.simplified().replace('&', "&&");
}

std::optional<QUrl> web_url(const QString& text) {
    const QUrl url{text.trimmed()};
    const bool is_web = url.scheme() == "http" || url.scheme() == "https";
    return is_web && !url.host().isEmpty() ? std::optional{url} : std::nullopt;
}

std::vector<Link> runs_in(const QString& html) {
    constexpr qsizetype longest_text = 65'536;
    static const QRegularExpression tags{
        R"(<!--.*?(?:-->|$)|<(script|style)\b.*?(?:</\1>|$)|<(/?[a-z][a-z0-9]*)(?:\s[^<>]*)?/?>)",
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::DotMatchesEverythingOption};
    static const QRegularExpression breaks{"^/?(br|p|div|li|tr|h[1-6])$"};
    // Stock BOINC marks the phrases that its manager can translate.
    static const QRegularExpression marked{R"rx(_\("([^"]*)"\))rx"};
    const QString text = html.left(longest_text).replace(marked, "\\1") + "<br>";
    std::vector<Link> runs;
    QString url;
    qsizetype begin = 0;
    for (const QRegularExpressionMatch& tag : tags.globalMatch(text)) {
        QString words = decoded(text.mid(begin, tag.capturedStart() - begin));
        if ((runs.empty() || runs.back().name == "\n") && words.startsWith(' ')) words.remove(0, 1);
        if (!words.isEmpty()) runs.push_back({words, url});
        begin = tag.capturedEnd();
        const QString name = tag.captured(2).toLower();
        if (name == "a" || name == "/a") url = link_in(tag.captured());
        if (breaks.match(name).hasMatch()) end_line(runs);
        if (name == "li") runs.push_back({"• ", {}});
    }
    if (!runs.empty() && runs.back().name == "\n") runs.pop_back();
    return runs;
}

QString words_in(const QString& html) {
    QString words;
    for (const Link& run : runs_in(html))
        words +=
            run.url.isEmpty() || run.url == run.name ? run.name : run.name + " (" + run.url + ')';
    return words;
}

}  // namespace divvy::manager
