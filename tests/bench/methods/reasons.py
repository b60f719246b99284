"""Why a method may be over three times its floor."""

HOP = "a hop to a worker thread and back"
FOLDER = "an experiment is a folder: each of its files is flushed in turn"
DIRECTORY = "a hop to the disk's thread, where the change is also read back for the directory"
MEMBER = "each member has two indexed rows that count against a quota"
WHY = {
    "session.create": "two thread hops, new memory, and a commit to two tables and their indexes",
    "session.fork": f"{HOP}, and a checkpoint of its own; logged changes are parsed again",
    "session.observe": "a logged change is parsed, and applied to a copy",
    "session.export": "the recording is parsed again for its checksum, as is each logged change",
    "session.set": HOP,
    "session.list": f"{HOP}, a row of SQLite for each, and for a member their shares",
    "session.delete": "rows of two tables and their indexes, whose pages are given back",
    "group.create": f"{MEMBER}, and a state to compress",
    "group.delete": f"{MEMBER}, and pages to give back",
    "group.reset": "the members' journals go to the disk meanwhile",
    "map.get": f"{HOP}, to read the store",
    "map.list": "a row of SQLite for each",
    "map.delete": "its pages go back to the file system",
    "experiment.start": FOLDER,
    "experiment.cancel": FOLDER,
    "experiment.trial": HOP,
    "experiment.delete": FOLDER,
    "user.add": DIRECTORY,
    "user.set": DIRECTORY,
    "user.renew": DIRECTORY,
    "user.revoke": DIRECTORY,
    "share.unlink": DIRECTORY,
    "user.import": "a token, an indexed row, an account and a log line for each name",
    "user.remove": "two commits: the user is locked out first",
    "share.get": f"{HOP}, to read the store",
    "share.set": "each member named is looked up among the grants",
    "share.link": "the owner's shares are counted against the limit",
}
