"""Programs with unlike costs: costs.py KIND SEED NUMBER. The seed scales each by 0.8 to 1.25."""
import hashlib
import os
import random
import sys
import threading
import time

kind, seed, number = sys.argv[1], sys.argv[2], int(sys.argv[3])
scale = 1.25 ** random.Random(seed).uniform(-1, 1)


def hold(mebibytes: float, seconds: float = 0.2) -> bytes:
    held = b"x" * int(mebibytes * scale * 2**20)
    time.sleep(seconds)
    return held


def late_spike() -> None:
    hold(30, 1.5)
    hold(400, 0)


def forking() -> None:
    for _ in range(4):
        if os.fork() == 0:
            hold(60, 1.5)
            os._exit(0)
    for _ in range(4):
        os.wait()


def threaded() -> None:
    def digest() -> None:
        hashlib.pbkdf2_hmac("sha256", hold(50, 0), b"salt", 3_000_000)

    for _ in range(2):
        threading.Thread(target=digest).start()


def quadratic_time() -> None:
    values = list(range(int(number * scale)))
    print(sum(1 for a in values for b in values if a < b))


{
    "flat": lambda: hold(150),
    "skewed": lambda: hold(40 + 400 * (number / 20) ** 6),
    "random": lambda: hold(120 * random.Random(f"{seed} {number}").lognormvariate(0, 0.15)),
    "late_spike": late_spike,
    "growing": lambda: [hold(10, 0.03) for _ in range(10 + number)],
    "forking": forking,
    "threaded": threaded,
    "linear": lambda: sum([i * 0.5 for i in range(int(number * scale))]),
    "quadratic_time": quadratic_time,
}[kind]()
