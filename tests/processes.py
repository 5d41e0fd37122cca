"""Questions about a process that may end while they are asked."""

import psutil


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def words_of(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []
