/* What libcairn-net needs of the operating system. */
#if !defined(_WIN32)
#define _DEFAULT_SOURCE
#endif

#include "net/platform.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"

#include <limits.h>
#include <string.h>

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <winsock2.h>
#include <ws2tcpip.h>
typedef SOCKET native_socket;
typedef int native_size;
#define poll WSAPoll
#define SHUT_WR SD_SEND
#define ON_PLATFORM(windows, posix) (windows)
#else
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
typedef int native_socket;
typedef size_t native_size;
#define ON_PLATFORM(windows, posix) (posix)
#endif

#if !defined(MSG_NOSIGNAL)
#define MSG_NOSIGNAL 0
#endif

/* ---- Time ---- */

#if defined(_WIN32)

struct cairn_lock {
    SRWLOCK mutex;
    CONDITION_VARIABLE condition;
};

int64_t cairn_net_now(void) {
    return (int64_t)GetTickCount64();
}

cairn_lock *cairn_lock_new(const cairn_allocator *allocator) {
    return cairn_allocate_zeroed(allocator, 1, sizeof(cairn_lock));
}

void cairn_lock_wait(cairn_lock *lock, int64_t milliseconds) {
    SleepConditionVariableSRW(&lock->condition, &lock->mutex,
                              milliseconds > 0 ? (DWORD)milliseconds : 0, 0);
}

#else

struct cairn_lock {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
};

int64_t cairn_net_now(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

cairn_lock *cairn_lock_new(const cairn_allocator *allocator) {
    cairn_lock *lock = cairn_allocate(allocator, 1, sizeof *lock);
    bool has_mutex = lock && pthread_mutex_init(&lock->mutex, NULL) == 0;
    if (has_mutex && pthread_cond_init(&lock->condition, NULL) == 0) {
        return lock;
    }
    if (has_mutex) {
        (void)pthread_mutex_destroy(&lock->mutex);
    }
    cairn_deallocate(allocator, lock);
    return NULL;
}

void cairn_lock_wait(cairn_lock *lock, int64_t milliseconds) {
    struct timespec until;
    (void)clock_gettime(CLOCK_REALTIME, &until);
    int64_t nanoseconds = until.tv_nsec + (milliseconds > 0 ? milliseconds : 0) * 1000000;
    until.tv_sec += (time_t)(nanoseconds / 1000000000);
    until.tv_nsec = (long)(nanoseconds % 1000000000);
    /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con36-c): the callers loop. */
    (void)pthread_cond_timedwait(&lock->condition, &lock->mutex, &until);
}

#endif

void cairn_net_sleep(int64_t milliseconds) {
    if (milliseconds > 0) {
        (void)ON_PLATFORM(Sleep((DWORD)milliseconds), poll(NULL, 0, (int)milliseconds));
    }
}

void cairn_lock_free(const cairn_allocator *allocator, cairn_lock *lock) {
    if (lock) {
        (void)ON_PLATFORM(0, pthread_cond_destroy(&lock->condition));
        (void)ON_PLATFORM(0, pthread_mutex_destroy(&lock->mutex));
        cairn_deallocate(allocator, lock);
    }
}

void cairn_lock_enter(cairn_lock *lock) {
    (void)ON_PLATFORM(AcquireSRWLockExclusive(&lock->mutex), pthread_mutex_lock(&lock->mutex));
}

void cairn_lock_leave(cairn_lock *lock) {
    (void)ON_PLATFORM(ReleaseSRWLockExclusive(&lock->mutex), pthread_mutex_unlock(&lock->mutex));
}

void cairn_lock_wake_all(cairn_lock *lock) {
    (void)ON_PLATFORM(WakeAllConditionVariable(&lock->condition),
                      pthread_cond_broadcast(&lock->condition));
}

/* ---- Sockets ---- */

static bool should_try_later(void) {
#if defined(_WIN32)
    return WSAGetLastError() == WSAEWOULDBLOCK;
#else
    return errno == EAGAIN || errno == EINTR || errno == EINPROGRESS;
#endif
}

static const char *last_failure(void) {
    return ON_PLATFORM(WSAGetLastError() == WSAEADDRINUSE ? "Address already in use"
                                                          : "the system refused",
                       strerror(errno));
}

static void switch_on(native_socket socket, int level, int option) {
    int on = 1;
    (void)setsockopt(socket, level, option, (const char *)&on, sizeof on);
}

static cairn_socket prepared(native_socket socket) {
    if ((cairn_socket)socket != CAIRN_NO_SOCKET) {
        (void)ON_PLATFORM(ioctlsocket(socket, FIONBIO, &(u_long){1}),
                          fcntl(socket, F_SETFL, O_NONBLOCK));
        (void)ON_PLATFORM(SetHandleInformation((HANDLE)socket, HANDLE_FLAG_INHERIT, 0),
                          fcntl(socket, F_SETFD, FD_CLOEXEC));
        switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
#if defined(SO_NOSIGPIPE)
        switch_on(socket, SOL_SOCKET, SO_NOSIGPIPE);
#endif
    }
    return (cairn_socket)socket;
}

bool cairn_host_is_loopback(const char *host) {
    bool is_numeric = host[strspn(host, "0123456789.")] == '\0';
    return (is_numeric && strncmp(host, "127.", 4) == 0) || strcmp(host, "::1") == 0 ||
           strcmp(host, "localhost") == 0;
}

void cairn_machine_name(char *name, size_t capacity) {
    name[gethostname(name, (native_size)capacity) == 0 ? capacity - 1 : 0] = '\0';
}

cairn_status cairn_socket_listen(const char *host, uint16_t port, cairn_socket *listener,
                                 cairn_error *error) {
    char service[CAIRN_NUMBER_TEXT_SIZE];
    cairn_unsigned_format(port, service);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    if (getaddrinfo(host, service, &wanted, &found) != 0) {
        return CAIRN_FAIL(error, CAIRN_ERROR_ARGUMENT, "'%s' is not an address", host);
    }
    *listener = prepared(socket(found->ai_family, SOCK_STREAM, 0));
    native_socket native = (native_socket)*listener;
    /* Lets a server that was just stopped start again on its port. */
    switch_on(native, SOL_SOCKET, ON_PLATFORM(SO_EXCLUSIVEADDRUSE, SO_REUSEADDR));
    cairn_status status = CAIRN_OK;
    if (*listener == CAIRN_NO_SOCKET ||
        bind(native, found->ai_addr, (socklen_t)found->ai_addrlen) != 0 ||
        listen(native, SOMAXCONN) != 0) {
        status = CAIRN_FAIL(error, CAIRN_ERROR_IO, "cannot listen on %s, port %s: %s", host,
                            service, last_failure());
        cairn_socket_close(*listener);
        *listener = CAIRN_NO_SOCKET;
    }
    freeaddrinfo(found);
    return status;
}

cairn_socket cairn_socket_accept(cairn_socket listener) {
    return prepared(accept((native_socket)listener, NULL, NULL));
}

cairn_socket cairn_socket_connect_loopback(uint16_t port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    cairn_socket made = prepared(socket(AF_INET, SOCK_STREAM, 0));
    if (made == CAIRN_NO_SOCKET) {
        return made;
    }
    /* Closing resets it, so that a stream of short connections cannot use up the ports. */
    struct linger linger = {.l_onoff = 1};
    (void)setsockopt((native_socket)made, SOL_SOCKET, SO_LINGER, (const char *)&linger,
                     sizeof linger);
    if (connect((native_socket)made, (struct sockaddr *)&address, sizeof address) != 0 &&
        !should_try_later()) {
        cairn_socket_close(made);
        return CAIRN_NO_SOCKET;
    }
    return made;
}

static cairn_address end_of(cairn_socket socket, bool is_far) {
    static const char mapped[] = "::ffff:";
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } native;
    socklen_t size = sizeof native;
    cairn_address address = {0};
    memset(&native, 0, sizeof native);
    int failed = is_far ? getpeername((native_socket)socket, &native.any, &size)
                        : getsockname((native_socket)socket, &native.any, &size);
    if (failed || getnameinfo(&native.any, size, address.host, sizeof address.host, NULL, 0,
                              NI_NUMERICHOST) != 0) {
        return (cairn_address){0};
    }
    if (strncmp(address.host, mapped, sizeof mapped - 1) == 0) {
        memmove(address.host, address.host + sizeof mapped - 1,
                sizeof address.host - (sizeof mapped - 1));
    }
    address.port =
        ntohs(native.any.sa_family == AF_INET ? native.four.sin_port : native.six.sin6_port);
    return address;
}

cairn_address cairn_socket_near_end(cairn_socket socket) {
    return end_of(socket, false);
}

cairn_address cairn_socket_far_end(cairn_socket socket) {
    return end_of(socket, true);
}

ptrdiff_t cairn_socket_receive(cairn_socket socket, uint8_t *bytes, size_t capacity) {
    ptrdiff_t size = recv((native_socket)socket, (char *)bytes, (native_size)capacity, 0);
    if (size > 0) {
        return size;
    }
    return size < 0 && should_try_later() ? 0 : -1;
}

ptrdiff_t cairn_socket_send(cairn_socket socket, cairn_bytes bytes) {
    ptrdiff_t size = send((native_socket)socket, (const char *)bytes.data,
                          (native_size)cairn_smaller(bytes.size, INT_MAX), MSG_NOSIGNAL);
    if (size >= 0) {
        return size;
    }
    bool is_connecting = ON_PLATFORM(WSAGetLastError() == WSAENOTCONN, errno == ENOTCONN);
    return is_connecting || should_try_later() ? 0 : -1;
}

void cairn_socket_stop_sending(cairn_socket socket) {
    (void)shutdown((native_socket)socket, SHUT_WR);
}

void cairn_socket_close(cairn_socket socket) {
    if (socket != CAIRN_NO_SOCKET) {
        (void)ON_PLATFORM(closesocket, close)((native_socket)socket);
    }
}

void cairn_sockets_wait(cairn_socket_watch *watches, size_t count, int milliseconds) {
    struct pollfd polled[CAIRN_MAX_WATCHES];
    unsigned used = 0;
    for (cairn_socket_watch *watch = watches; watch < watches + count; watch++) {
        int events = (watch->wants_input ? POLLIN : 0) | (watch->wants_room ? POLLOUT : 0);
        watch->is_ready = events && watch->socket != CAIRN_NO_SOCKET;
        if (watch->is_ready) {
            polled[used++] = (struct pollfd){(native_socket)watch->socket, (short)events, 0};
        }
    }
    bool is_any_ready = poll(polled, used, milliseconds) > 0;
    const struct pollfd *next = polled;
    for (cairn_socket_watch *watch = watches; watch < watches + count; watch++) {
        watch->is_ready = watch->is_ready && is_any_ready && next++->revents;
    }
}
