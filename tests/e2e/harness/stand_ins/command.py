"""The text of every command: it hands its arguments and standard streams to the daemon."""
import _signal
import _socket
import marshal
import posix
import sys

_signal.signal(_signal.SIGINT, _signal.SIG_DFL)
while posix.open("/dev/null", posix.O_RDWR) < 2:  # fills any stream that is closed
    pass
link = _socket.socket(_socket.AF_UNIX)
try:
    link.connect("/proc/self/fd/%d/socket" % posix.open("@ROOT@", posix.O_PATH))  # any length of path
except OSError:
    sys.exit("@NAME@: cannot connect to server")
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
request = marshal.dumps(("@NAME@", sys.argv[1:], posix.environ, posix.getcwd(), posix.umask(0)))
link.sendmsg([b"%10d" % len(request)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
link.sendall(request)
posix._exit((link.recv(1) or b"\1")[0])
