#pragma once

#include <sys/wait.h>

#include <QStringList>
#include <csignal>
#include <cstdio>
#include <utility>

namespace kernelscope::testing {

/// For tests that start threads afterwards: once QProcess has run, the thread sanitizer takes the parent for its child.
class ChildProcess {
public:
    explicit ChildProcess(const QStringList& command) {
        QString line = "echo $$; exec";
        for (QString word : command) line += " '" + word.replace("'", "'\\''") + "'";
        // NOLINTNEXTLINE(bugprone-command-processor): the words are quoted
        m_output = popen(qUtf8Printable(line + " 2>&1"), "r");
        m_id = readLine().toInt();
    }
    ~ChildProcess() {
        if (!m_output) return;
        kill();
        pclose(m_output);
    }
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Of both its streams; empty once it has ended.
    QByteArray readLine() {
        QByteArray line;
        for (int letter = 0; !line.endsWith('\n') && (letter = std::fgetc(m_output)) != EOF;)
            line += static_cast<char>(letter);
        return line;
    }
    QByteArray readAll() {
        QByteArray all;
        for (QByteArray line; !(line = readLine()).isEmpty();) all += line;
        return all;
    }
    void kill() const {
        if (m_id > 0) ::kill(m_id, SIGKILL);
    }
    /// Its exit status, or -1 if a signal ended it.
    int wait() {
        const int status = pclose(std::exchange(m_output, nullptr));
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

private:
    std::FILE* m_output;
    int m_id;
};

}  // namespace kernelscope::testing
