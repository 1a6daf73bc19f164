import pytest

from tests.bot.threads.samples import (
    CHATTER,
    NO_IMAGE,
    OLD_DRIVER,
    comment,
    issue,
    run,
    write_json,
)

MAINTAINER = {"login": "dev", "type": "User"}


@pytest.fixture
def fire(github, tmp_path):
    def fire(comments="true"):
        event = write_json(tmp_path / "event.json", {"issue": github.issues[1], "repository": {"full_name": "org/app"}})
        result = run("github", env={"GITHUB_EVENT_PATH": str(event), "CUDA_TRIAGE_COMMENT": comments})
        assert result.exit_code == 0, result.output
        return [label["name"] for label in github.issues[1]["labels"]], [c["body"] for c in github.comments.get(1, [])]

    return fire


@pytest.mark.parametrize("switch", ["", "false"])  # an Actions variable that is not set arrives empty
def test_it_only_labels_unless_comments_are_switched_on(github, fire, switch):
    github.add(issue(1, NO_IMAGE))
    assert fire(switch) == (["cuda: arch-mismatch"], [])


@pytest.mark.parametrize(("login", "kind"), [("github-actions[bot]", "Bot"), ("app[bot]", "Bot"), ("robot", "User")])
def test_an_edit_updates_the_label_and_the_one_comment(github, fire, login, kind):
    github.user = {"login": login, "type": kind}
    github.add(issue(1, NO_IMAGE, labels=[{"name": "bug"}]))
    first = fire()
    assert "RTX 5090" in first[1][0] and fire() == first and github.paths("PATCH") == []
    github.issues[1]["body"] = OLD_DRIVER
    labels, [body] = fire()
    assert labels == ["bug", "cuda: stale-driver"] and "470.57" in body
    github.issues[1]["body"] = None
    labels, [body] = fire()
    assert labels == ["bug"] and "no longer applies" in body


@pytest.mark.parametrize("actor", [MAINTAINER, None])
def test_a_label_set_by_hand_stays_until_it_is_taken_off(github, fire, actor):
    github.add(issue(1, NO_IMAGE))
    fire("")
    github.mark(1, "unlabeled", "cuda: arch-mismatch", actor)
    github.mark(1, "labeled", "cuda: no-device", actor)
    github.issues[1]["body"] = OLD_DRIVER
    assert fire() == (["cuda: no-device"], [])
    github.mark(1, "unlabeled", "cuda: no-device", actor)
    assert fire("") == (["cuda: stale-driver"], [])


def test_a_label_taken_off_by_hand_is_not_put_back(github, fire):
    github.add(issue(1, NO_IMAGE))
    fire("")
    github.mark(1, "unlabeled", "cuda: arch-mismatch", MAINTAINER)
    assert fire() == ([], [])


def test_a_maintainer_who_agrees_or_sets_other_labels_does_not_stop_the_answer(github, fire):
    github.add(issue(1, NO_IMAGE))
    for name in ("bug", "cuda: arch-mismatch"):
        github.mark(1, "labeled", name, MAINTAINER)
    labels, [body] = fire()
    assert labels == ["bug", "cuda: arch-mismatch"] and "RTX 5090" in body


def test_someone_elses_copy_of_the_marker_is_left_alone(github, fire):
    github.add(issue(1, NO_IMAGE))
    github.append(1, comment("Mine <!-- cuda-triage -->", "other"))
    theirs, own = fire()[1]
    assert theirs == "Mine <!-- cuda-triage -->" and "RTX 5090" in own


@pytest.mark.parametrize(
    "item", [issue(1, CHATTER), issue(1, NO_IMAGE, pull_request={}), issue(1, NO_IMAGE, state="closed")]
)
def test_it_leaves_other_things_alone(github, fire, item):
    github.add(item)
    assert fire() == ([], [])


def test_it_does_not_talk_over_a_maintainer(github, fire):
    github.add(issue(1, NO_IMAGE))
    github.append(1, comment("Use cu128", "dev", author_association="OWNER"))
    assert fire() == (["cuda: arch-mismatch"], ["Use cu128"])
