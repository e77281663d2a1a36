"""What the sample files of format 1 do not show of its migration."""

from io import BytesIO
from zipfile import ZipFile

import skops.io

from helpers import noisy
from rrlearn import C45Classifier, RoundRobinClassifier
from rrlearn.automl.model import format_1, registry


def test_each_old_name_leads_to_a_stored_type():
    assert set(format_1.STABLE_NAMES.values()) <= set(registry.stable_names().values())


def test_a_plugin_may_hold_built_in_types_under_their_old_names():
    X, y = noisy()
    plugin = RoundRobinClassifier(C45Classifier()).fit(X, y)
    content = BytesIO()
    with ZipFile(BytesIO(skops.io.dumps(plugin))) as new, ZipFile(content, "w") as old:
        for name in new.namelist():
            member = new.read(name).replace(b'"BinaryModels"', b'"Panel"')
            member = member.replace(b"rrlearn.methods.", b"rrlearn.")
            member = member.replace(b"rrlearn.encoding", b"rrlearn.learners.encoding")
            old.writestr(name, member.replace(b'"decoder_state"', b'"learnt"'))
    with ZipFile(BytesIO(), "w") as archive:
        archive.writestr("classifier.skops", content.getvalue())
        loaded = format_1.read_classifier(archive, trust=True)
    assert "decoder_state" in vars(loaded.classifier_.combiner)
    assert (loaded.predict_proba(X) == plugin.predict_proba(X)).all()
