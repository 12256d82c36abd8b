#pragma once

#include <QTest>
#include <string>
#include <string_view>

// Qt 6.4 cannot print a std::string when a comparison fails.
#define COMPARE_TEXT(actual, expected) \
    QCOMPARE(QString::fromStdString(std::string(actual)), QString::fromStdString(std::string(expected)))
#define VERIFY_HOLDS(text, part)                                                             \
    do {                                                                                     \
        const std::string heldText{std::string_view(text)};                                  \
        QVERIFY2(heldText.find(part) != std::string::npos, heldText.substr(0, 900).c_str()); \
    } while (false)
