"""Seed words for the benchmark of partly labelled corpora: model-written, from the labels' names alone."""

NEWSGROUPS = {
    "alt.atheism": "atheism atheist atheists",
    "comp.graphics": "graphics image polygon",
    "comp.os.ms-windows.misc": "windows microsoft dos",
    "comp.sys.ibm.pc.hardware": "ide motherboard bios",
    "comp.sys.mac.hardware": "mac apple macintosh",
    "comp.windows.x": "xterm motif widget",
    "misc.forsale": "sale shipping offer",
    "rec.autos": "car engine dealer",
    "rec.motorcycles": "motorcycle bike helmet",
    "rec.sport.baseball": "baseball pitcher inning",
    "rec.sport.hockey": "hockey nhl playoff",
    "sci.crypt": "encryption cryptography clipper",
    "sci.electronics": "circuit voltage electronics",
    "sci.med": "doctor disease medical",
    "sci.space": "space nasa orbit",
    "soc.religion.christian": "christian church christ",
    "talk.politics.guns": "gun firearm weapon",
    "talk.politics.mideast": "israel arab armenian",
    "talk.politics.misc": "president tax congress",
    "talk.religion.misc": "religion morality cult",
}
EMOTIONS = {
    "amusement": "funny lol haha",
    "anger": "angry hate furious",
    "fear": "afraid scared terrifying",
    "gratitude": "thanks grateful appreciate",
    "joy": "happy glad enjoy",
    "love": "love adore favorite",
    "sadness": "sad crying painful",
}
