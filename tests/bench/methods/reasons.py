"""Why a method may be over three times its floor."""

HOP = "a hop to a worker thread and back"
FOLDER = "an experiment is a folder: each of its files is flushed in turn"
DIRECTORY = "a hop to the disk's thread, where the change is also read back for the directory"
WHY = {
    "session.create": "two thread hops, new memory, and a commit to two tables and their indexes",
    "session.fork": "its source's past is read; a temporary fork copies that into new memory",
    "session.observe": "a logged change is parsed, and applied to a copy",
    "session.export": "the recording is parsed again for its checksum, as is each logged change",
    "session.set": HOP,
    "session.list": f"a row of SQLite for each, and {HOP}",
    "session.delete": "rows of two tables and their indexes, whose pages are given back",
    "group.create": "each member is a session with rows of its own; the floor writes one row",
    "group.delete": "each member is a session with rows of its own; the floor writes one row",
    "map.get": f"{HOP}, to read the store",
    "map.list": "a row of SQLite for each",
    "map.delete": "its pages go back to the file system",
    "experiment.start": FOLDER,
    "experiment.cancel": FOLDER,
    "experiment.trial": "the spec is read from disk and resolved again, on a worker",
    "experiment.delete": FOLDER,
    "user.add": DIRECTORY,
    "user.set": DIRECTORY,
    "user.renew": DIRECTORY,
    "user.revoke": DIRECTORY,
    "share.unlink": DIRECTORY,
    "user.import": "a token, a row and a log line for each name; the floor writes one row",
    "user.remove": "two commits: the user is locked out first",
    "share.get": f"{HOP}, to read the store",
    "share.set": "each member named is looked up among the grants",
    "share.link": "the owner's shares are counted against the limit",
}
