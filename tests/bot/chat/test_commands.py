from click.testing import CliRunner

from bot.cli import main
from bot.script.handout import script_source
from kb.causes import CAUSES
from tests.bot.chat.communities import ARCH, MEMORY, OLD_CARD


async def test_diagnose_answers_in_private_and_stores_nothing(community, on_disk):
    response = await community.command("bob", "diagnose", text=ARCH)
    assert response.private and "sm_120" in response.text
    assert "first error as text" in (await community.command("bob", "diagnose", text="hello")).text
    assert b"5090" not in on_disk()


async def test_every_causes_answer_can_be_posted(slack):
    slack.chat.cooldowns.requests.times = 100
    for cause in CAUSES:
        response = await slack.command("bob", "answer", cause=cause)
        assert not response.private and len(response.text) > 80 and "**" not in response.text


async def test_answer_takes_part_of_a_name_and_lists_the_causes_for_a_wrong_one(community):
    response = await community.command("bob", "answer", cause="stale")
    assert not response.private and "driver" in response.text
    response = await community.command("bob", "answer", cause="@everyone nonsense")
    assert response.private and "`stale-driver`" in response.text and "nonsense" not in response.text


async def test_script_posts_the_file(community):
    response = await community.command("bob", "script")
    assert not response.private and response.file.decode() == script_source()


async def test_diagnose_on_a_message_replies_to_its_author_once(community):
    await community.command("mod", "mode", mode="mention")
    question = await community.say("ann", ARCH)
    assert community.replies() == []
    assert "I have replied" in (await community.menu("bob", question)).text
    again = await community.menu("bob", question)
    assert again.private and "sm_120" in again.text
    (reply,) = community.replies()
    await community.press("ann", reply, "Solved")
    assert (await community.stored())[0].state == "solved"


async def test_diagnose_on_small_talk_bothers_nobody_else(community):
    response = await community.menu("bob", await community.say("ann", "good morning"))
    assert response.private and "first error as text" in response.text
    assert community.replies() == []


async def test_a_channels_mode_overrides_the_servers_and_outlives_a_restart(community):
    await community.command("mod", "mode", mode="off", scope="server")
    await community.command("mod", "mode", room="other", mode="automatic")
    await community.restart()
    await community.say("ann", ARCH, mention=True)
    await community.say("bob", ARCH, room="other")
    assert (len(community.replies()), len(community.replies("other"))) == (0, 1)
    assert "`off`" in (await community.command("mod", "mode", room="other", mode="default")).text


async def test_mention_mode_waits_for_a_mention_and_then_follows_the_conversation(community):
    await community.command("mod", "mode", mode="mention")
    question = await community.say("ann", "", files=[("run.log", OLD_CARD.encode())])
    assert community.replies() == []
    await community.say("ann", "can you look?", mention=True)
    community.later()
    await community.say("ann", "it's a GTX 570", under=question)
    assert "CUDA 8.0" in community.replies()[-1].text


async def test_mention_mode_also_holds_for_a_conversation_that_began_before_it(community):
    await community.say("ann", ARCH)
    await community.command("mod", "mode", mode="mention")
    community.later()
    await community.say("ann", MEMORY)
    assert len(community.replies()) == 1
    await community.say("ann", f"Once more: {MEMORY}", mention=True)
    assert "memory" in community.replies()[1].text


async def test_shadow_mode_shows_drafts_to_moderators_alone(community):
    await community.command("mod", "moderators", room="staff", where="here")
    await community.command("mod", "mode", mode="shadow", scope="server")
    question = await community.say("ann", ARCH, mention=True)
    await community.edit("ann", question, ARCH.replace("5090", "3060"))
    (draft,), (stored,) = community.replies("staff"), await community.stored(shadow=True)
    assert "sm_86" in draft.text and "Shadow draft" in draft.text and stored.url in draft.text
    assert (await community.menu("bob", question)).private
    assert (await community.command("bob", "answer", cause="stale-driver")).private
    assert (await community.command("bob", "script")).private
    assert community.replies() == []
    await community.delete("ann", question)
    assert community.replies("staff") == []


async def test_shadow_drafts_reach_the_desk_without_a_moderators_channel(community):
    assert "only on the desk" in (await community.command("mod", "mode", mode="shadow")).text
    await community.say("ann", ARCH)
    assert "sm_120" in (await community.stored(shadow=True))[0].reply
    assert community.replies() == community.replies("staff") == []


async def test_a_live_conversation_goes_quiet_in_shadow_mode(community):
    question = await community.say("ann", OLD_CARD)
    await community.command("mod", "mode", mode="shadow")
    community.later()
    await community.say("ann", MEMORY, under=question)
    assert len(community.replies()) == 1


async def test_a_muted_cause_is_not_volunteered(community):
    await community.command("mod", "mute", cause="out-of-memory")
    await community.say("ann", MEMORY)
    await community.say("bob", ARCH)
    assert ["sm_120" in reply.text for reply in community.replies()] == [True]
    assert "`out-of-memory`" in (await community.command("mod", "status")).text
    await community.command("mod", "unmute", cause="out-of-memory")
    await community.say("cy", MEMORY)
    assert len(community.replies()) == 2


async def test_settings_are_for_moderators(slack):
    for words in ("mode off", "mode off server", "mute out-of-memory", "moderators here", "status"):
        assert "Only a moderator" in (await slack.command("bob", words)).text
    await slack.say("ann", MEMORY)
    assert len(slack.replies()) == 1
    assert "`off`" in (await slack.command("trusted", "mode off")).text


async def test_forget_erases_one_persons_words_from_the_disk(community, on_disk):
    await community.say("ann", f"{ARCH} on zanzibar")
    await community.say("bob", MEMORY)
    assert b"zanzibar" in on_disk()
    assert "erased 1 conversation" in (await community.command("ann", "forget")).text
    assert b"zanzibar" not in on_disk() and community.id_of("ann").encode() not in on_disk()
    assert ["memory" in reply.text for reply in community.replies()] == [True]


async def test_an_operator_erases_while_the_bot_runs(slack, on_disk):
    await slack.say("ann", f"{ARCH} on zanzibar")
    await slack.say("bob", MEMORY)
    assert CliRunner().invoke(main, ["erase", "--user", slack.id_of("ann")]).output == "Erased 1 conversation.\n"
    assert b"zanzibar" not in on_disk()
    await slack.chat.resume("slack")
    await slack.chat.outbox.tasks.wait(30)
    assert len(slack.replies()) == 1
    assert CliRunner().invoke(main, ["erase", "--server", slack.server]).output == "Erased 1 conversation.\n"
    assert await slack.stored() == []


def test_erase_says_what_it_needs():
    assert "either --user or --server" in CliRunner().invoke(main, ["erase"]).output
    assert "no database" in CliRunner().invoke(main, ["erase", "--user", "U1"]).output
