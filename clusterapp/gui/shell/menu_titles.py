"""The menu bar shows these alone until the window is built, so that nothing moves when it is."""

from clusterapp.messages import tr

FILE = tr("&File")
EDIT = tr("&Edit")
EXAMPLES = tr("E&xamples")
RUN = tr("&Run")
ANALYSE = tr("&Analyse")
VIEW = tr("&View")
HELP = tr("&Help")
TITLES = FILE, EDIT, EXAMPLES, RUN, ANALYSE, VIEW, HELP
