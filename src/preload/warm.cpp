// Loaded into R, to fork it for each task. It waits in R's reader, where start-up is over and no call is active, so a
// child goes on as if it had read the script so far itself. It needs no header of R's and no version of the C library.
// software/r/warm decides what is safe; software/warm_r.hpp describes the messages.
#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

// NOLINTBEGIN(readability-identifier-naming): R's names
struct RObject;
using Sexp = RObject*;
using ReadConsole = int (*)(const char* prompt, unsigned char* buffer, int size, int history);
extern "C" {
[[gnu::weak]] extern ReadConsole ptr_R_ReadConsole;
[[gnu::weak]] extern char* R_TempDir;
[[gnu::weak]] extern Sexp R_GlobalEnv;
[[gnu::weak]] void R_set_command_line_arguments(int count, char** words);
[[gnu::weak]] void R_setStartTime();
[[gnu::weak]] void R_PreserveObject(Sexp object);
[[gnu::weak]] void R_RegisterCFinalizerEx(Sexp object, void (*finalizer)(Sexp), int at_exit);
[[gnu::weak]] Sexp R_tryEval(Sexp call, Sexp environment, int* failed);
[[gnu::weak]] Sexp STRING_ELT(Sexp strings, long index);
[[gnu::weak]] const char* R_CHAR(Sexp string);
[[gnu::weak]] int Rf_length(Sexp object);
}
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr int kLongestRequest = 1 << 16;
constexpr int kMostWords = 1024;
constexpr int kChannel = 200;  // out of the way, so that a task's files get their usual numbers

struct Parent {
    ReadConsole read_console;
    Sexp next_step;
    Sexp become_task;
    const char* unread;  // of the step that R is being fed
    char* script;
    long offset;
    int boot;
    pid_t task;
    char** folder_to_remove;
    char* words[kMostWords];
    int word_count;
    char request[kLongestRequest + 1];
} parent;

const char* string_at(Sexp strings, long index) { return R_CHAR(STRING_ELT(strings, index)); }

Sexp evaluate(Sexp call) {
    int failed = 0;
    Sexp value = R_tryEval(call, R_GlobalEnv, &failed);
    if (failed != 0) _exit(1);
    return value;
}

void tell(const char* kind, const char* task) {
    char message[160];
    const int length = snprintf(message, sizeof message, "%s\t%s\t%d", kind, task, getpid());
    send(kChannel, message, length, MSG_NOSIGNAL);
}

// R removes its temporary folder by starting a shell, if a variable that it does not export points to the name.
int find_folder_to_remove(dl_phdr_info* library, size_t /*size*/, void* /*unused*/) {
    for (const auto* part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; ++part) {
        const auto start = (library->dlpi_addr + part->p_vaddr + sizeof(char*) - 1) & ~(sizeof(char*) - 1);
        auto** first = reinterpret_cast<char**>(start);  // NOLINT(performance-no-int-to-ptr)
        const auto pointers = part->p_memsz / sizeof(char*);
        auto** end = first + pointers - 1;
        if (part->p_type != PT_LOAD || &R_TempDir < first || &R_TempDir >= end) continue;
        int count = 0;
        for (auto** place = first; place < end; ++place) {
            if (place != &R_TempDir && *place == R_TempDir) parent.folder_to_remove = ++count == 1 ? place : nullptr;
        }
    }
    return 0;
}

// Runs after all other finalizers, and spares R that shell where it can.
void remove_empty_folder(Sexp /*unused*/) {
    auto** folder = parent.folder_to_remove;
    if (getpid() == parent.task && folder != nullptr && *folder == R_TempDir && rmdir(R_TempDir) == 0)
        *folder = nullptr;
}

// A request is the task's number and then words, each ended by a NUL: a variable after `=`, an argument after `+`.
void take_request(const char* end) {
    bool has_arguments = false;
    for (char* word = parent.request + strlen(parent.request) + 1; word < end; word += strlen(word) + 1) {
        if (word[0] == '=') {
            putenv(word + 1);
            continue;
        }
        if (parent.word_count + 2 > kMostWords) _exit(1);
        if (!has_arguments) parent.words[parent.word_count++] = const_cast<char*>("--args");
        has_arguments = true;
        parent.words[parent.word_count++] = word + 1;
    }
    R_set_command_line_arguments(parent.word_count, parent.words);
}

// Until it says `started`, it has done nothing that a fresh R could not do over.
void become_task(pid_t worker, pid_t go_between, long length, const int (&streams)[2]) {
    while (getppid() == go_between) sched_yield();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != worker) {
        tell("astray", parent.request);
        _exit(1);
    }
    parent.task = getpid();
    getsid(0) == getsid(worker) ? setpgid(0, 0) : setsid();
    tell("forked", parent.request);
    take_request(parent.request + length);
    const int script = open(parent.script, O_RDONLY);
    if (script < 0 || lseek(script, parent.offset, SEEK_SET) < 0 || dup2(script, parent.boot) < 0) _exit(1);
    close(script);
    R_TempDir = const_cast<char*>("/dev/null/none");
    if (R_setStartTime != nullptr) R_setStartTime();
    // R seeds the C library's generator as it starts, and names temporary files by it.
    timespec now{};
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    srand(static_cast<unsigned>(now.tv_nsec ^ now.tv_sec) ^ (static_cast<unsigned>(parent.task) << 16U));
    const char* verdict = string_at(evaluate(parent.become_task), 0);
    tell(verdict, parent.request);
    if (strcmp(verdict, "started") != 0) _exit(1);
    for (int i = 0; i < 2; ++i) {
        dup2(streams[i], STDOUT_FILENO + i);
        close(streams[i]);
    }
    close(kChannel);
}

// The go-between ends at once, and so leaves the child to the worker, which adopts orphans. It is made by vfork, since
// copying R's page tables is most of the cost. Gives true in the child.
// NOLINTBEGIN(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
[[gnu::noinline]] bool fork_orphan(volatile pid_t& go_between) {
    const pid_t first = vfork();
    if (first == 0) {
        go_between = static_cast<pid_t>(syscall(SYS_getpid));
        const pid_t second = fork();
        if (second == 0) return true;
        _exit(second < 0 ? 1 : 0);
    }
    int status = 0;
    while (first > 0 && waitpid(first, &status, 0) < 0 && errno == EINTR) {}
    if (first < 0 || status != 0) _exit(1);
    return false;
}
// NOLINTEND(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

// Returns only in a task.
void serve(pid_t worker) {
    for (;;) {
        int streams[2];
        alignas(cmsghdr) char control[CMSG_SPACE(sizeof streams)];
        iovec part{parent.request, kLongestRequest};
        msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
        const long length = recvmsg(kChannel, &message, 0);
        if (length < 0 && errno == EINTR) continue;
        if (length <= 0 || message.msg_controllen < sizeof control) _exit(0);
        memcpy(streams, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof streams);
        if (volatile pid_t go_between = 0; fork_orphan(go_between))
            return become_task(worker, go_between, length, streams);
        for (const int stream : streams) close(stream);
    }
}

// A step is a message for the worker, then `feed` and code, or `serve` and where tasks begin to read.
int read_console(const char* prompt, unsigned char* buffer, int size, int history) {
    while (parent.unread == nullptr || *parent.unread == '\0') {
        static_cast<void>(fflush(nullptr));
        Sexp step = evaluate(parent.next_step);
        send(kChannel, string_at(step, 0), strlen(string_at(step, 0)), MSG_NOSIGNAL);
        if (Rf_length(step) < 3) _exit(1);
        parent.unread = strdup(string_at(step, 2));
        if (strcmp(string_at(step, 1), "feed") == 0) continue;
        parent.offset = strtol(parent.unread, nullptr, 10);
        serve(static_cast<pid_t>(strtol(string_at(step, 3), nullptr, 10)));
        ptr_R_ReadConsole = parent.read_console;
        return parent.read_console(prompt, buffer, size, history);
    }
    int length = 0;
    while (length < size - 1 && *parent.unread != '\0' && (length == 0 || buffer[length - 1] != '\n')) {
        buffer[length++] = *parent.unread++;
    }
    buffer[length] = '\0';
    return 1;
}

int descriptor_of(const char* path) {
    struct stat wanted{};
    struct stat open_one{};
    syscall(SYS_newfstatat, AT_FDCWD, path, &wanted, 0);
    for (int fd = STDERR_FILENO + 1; fd < kChannel; ++fd) {
        if (syscall(SYS_fstat, fd, &open_one) == 0 && open_one.st_ino == wanted.st_ino &&
            open_one.st_dev == wanted.st_dev)
            return fd;
    }
    return -1;
}

}  // namespace

// `files` are the one that R was started on, and the script. `words` are R's arguments as a task would have them.
// The worker's end of the channel comes as standard input, which passes through any wrapper.
extern "C" Sexp ferry_warm(Sexp next_step, Sexp become, Sexp files, Sexp words, Sexp token) {
    const bool has_all = &ptr_R_ReadConsole != nullptr && &R_TempDir != nullptr && &R_GlobalEnv != nullptr &&
                         R_set_command_line_arguments != nullptr && R_tryEval != nullptr && STRING_ELT != nullptr;
    parent.boot = has_all ? descriptor_of(string_at(files, 0)) : -1;
    if (parent.boot < 0 || dup3(STDIN_FILENO, kChannel, O_CLOEXEC) < 0) {
        static_cast<void>(fputs("this R lacks what the shim needs\n", stderr));
        _exit(1);
    }
    close(STDIN_FILENO);
    open("/dev/null", O_RDWR);
    R_PreserveObject(parent.next_step = next_step);
    R_PreserveObject(parent.become_task = become);
    R_PreserveObject(token);
    dl_iterate_phdr(find_folder_to_remove, nullptr);
    R_RegisterCFinalizerEx(token, remove_empty_folder, 1);
    parent.script = strdup(string_at(files, 1));
    for (; parent.word_count < Rf_length(words) && parent.word_count < kMostWords; ++parent.word_count) {
        parent.words[parent.word_count] = strdup(string_at(words, parent.word_count));
    }
    parent.read_console = ptr_R_ReadConsole;
    ptr_R_ReadConsole = read_console;
    // A library that is ready for forks, as OpenBLAS is, ends its threads at the first. Any that are left are a danger.
    const pid_t trial = fork();
    if (trial == 0) _exit(0);
    waitpid(trial, nullptr, 0);
    return token;
}
