import json
import warnings
from dataclasses import replace

import bakery
import gymnasium
import pytest
from bakery import DEBUG, block
from gymnasium.utils.env_checker import check_env
from running import summary, web2code
from scripted import choice

import web2code_gym
from web2code_gym.envs.debug.task import DebugTask
from web2code_gym.envs.debug.task_set import ProjectTasks
from web2code_gym.models.replies import as_call
from web2code_gym.training import chat_messages

MEND_TOKEN = block("site.css", "--accent: #1e50b0;", "--accent: #b03a1e;")
MEND_DEAD = block("site.js", '"dblclick"', '"click"')


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    return bakery.write_tasks(tmp_path_factory.mktemp("bakery"))


@pytest.fixture(scope="module")
def env(tasks):
    with gymnasium.make(DEBUG, tasks=tasks, invalid_penalty=0.1) as made:
        yield made


def play(env, task, *answers):
    env.reset(options={"task": task})
    return [env.step(each) for each in answers][-1]


def earned(env, task, patch):
    _, reward, done, _, info = play(env, task, f"{patch}\nSUBMIT")
    assert done and info["applied"]
    return reward, info


def test_check_env_passes_without_warnings(env):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped, skip_render_check=True)


@pytest.mark.parametrize("task", range(len(bakery.TASKS)))
def test_the_oracle_earns_1_and_doing_nothing_0(env, task):
    assert earned(env, task, "")[0] == 0
    env.reset(options={"task": task})
    assert env.step(env.unwrapped.oracle_action())[1:3] == (1, True)


def test_the_report_has_the_steps_and_pictures_and_no_box_on_hard(env):
    easy, hard = (env.reset(options={"task": task})[0] for task in (1, 3))
    assert 'Route: /\nWindow: 640x400\nStep 1: CLICK "More"' in easy["report"] and "frame" in easy["report"]
    assert (easy["expected"][0] != easy["actual"][0]).any() and (easy["actual"][0] == (255, 0, 128)).all(
        2
    ).any()
    assert "Report 2" in hard["report"] and "frame" not in hard["report"]
    assert not (hard["actual"][0] == (255, 0, 128)).all(2).any()


def test_other_code_that_behaves_the_same_earns_1_and_ends_the_episode(env):
    patch = block("site.css", "--accent: #1e50b0;", "--accent: rgb(176 58 30);")
    _, reward, done, _, info = play(env, 0, patch)
    assert (reward, done) == (1, True) and len(info["views"]) == 4


def test_a_patch_that_does_not_mend_everything_goes_on_and_nearer_earns_more(env):
    near, far = (block("site.css", "#1e50b0", each) for each in ("#b04a2e", "#603a80"))
    assert play(env, 0, near)[1:3] == (0, False)
    assert 1 > earned(env, 0, near)[0] > earned(env, 0, far)[0] > 0


def test_a_shared_cause_must_be_mended_wherever_it_shows(env):
    reward, info = earned(env, 0, block("index.html", "<h1>", '<h1 style="color: #b03a1e">'))
    assert reward == 0.5 and list(info["defects"][0]["views"].values()) == [1, 0]


def test_each_of_two_bugs_earns_half(env):
    reward, info = earned(env, 3, MEND_DEAD)
    assert reward == 0.5 and [each["mended"] for each in info["defects"]] == [1, 0]


@pytest.mark.parametrize(
    ("task", "patch"),
    [
        (1, block("index.html", ' id="menu" hidden', ' id="menu"')),
        (2, block("site.js", "menu.hidden = false", "menu.hidden = true")),
        (0, block("site.css", "color: var(--accent);", "display: none;")),
    ],
    ids=["always open", "never opens", "hidden"],
)
def test_faking_the_reported_picture_earns_nothing(env, task, patch):
    assert earned(env, task, patch)[0] <= 0


def test_damage_on_another_route_is_charged_and_named(env):
    reward, info = earned(env, 1, MEND_DEAD + block("prices.html", "<h1>What it costs</h1>", ""))
    assert info["progress"] == 1 and reward < 0.2
    assert info["damages"][0]["view"] == "/prices.html at 640x400" and "What it" in info["damages"][0]["item"]


def test_a_control_whose_source_changed_is_tried_although_no_view_uses_it(env):
    reward, info = earned(env, 0, MEND_TOKEN + block("prices.html", 'id="more"', 'id="less"'))
    assert info["progress"] == 1 and reward < 0.3 and 'prices.html at 640x400, then CLICK "More"' in str(info)
    assert earned(env, 0, MEND_TOKEN + block("prices.html", 'id="more"', "id=more"))[0] == 1


def test_bugs_that_share_a_report_are_paid_each_for_itself(env):
    seen = env.reset(options={"task": 4})[0]
    assert len(seen["expected"]) == 1 and "3 bugs" in seen["instruction"]
    assert "nothing of 1 of the bugs" in seen["report"] and "More" not in seen["report"]
    reward, info = earned(env, 4, block("site.css", "padding: 20px", "padding: 1rem; margin-left: 0"))
    assert reward == pytest.approx(1 / 3) and [each["mended"] for each in info["defects"]] == [0, 1, 0]


def test_a_repair_is_no_damage_in_a_view_that_another_bug_spoils(tmp_path):
    """The open menu should turn the heading blue, which the wrong token happens to do."""
    blue = "#menu:not([hidden]) + h1 { color: #1e50b0 }\n"
    files = bakery.project().files.with_files({"site.css": (bakery.FILES["site.css"] + blue).encode()})
    project = replace(bakery.project(), files=files)
    task = DebugTask(level="hard", bugs=(bakery.TOKEN, bakery.DEAD))
    ProjectTasks(project, (), (task,)).write(tmp_path)
    with gymnasium.make(DEBUG, tasks=tmp_path) as env:
        assert earned(env, 0, MEND_TOKEN)[0] == 0.5


def test_commands_run_out_and_patches_do_not(env):
    seen = play(env, 0, *["LIST\n" * 7] * 4)[0]
    assert seen["results"].count("LIST") == 3 and "Commands left: 0" in seen["instruction"]
    assert "No commands are left" in env.step("LIST")[0]["feedback"] and env.step(MEND_TOKEN)[1] == 1


def test_what_a_reviewer_would_reject_is_charged(env):
    reward, info = earned(
        env, 0, MEND_TOKEN + block("site.css", "margin: 0;", "margin: 0; pointer-events: none;")
    )
    assert info["progress"] == 1 and reward < 0.3 and info["faults"]


def test_the_file_tools_show_only_the_buggy_source(env):
    answer = 'LIST\nSEARCH "--ACCENT" in site.css\nREAD site.css 2-2\nSEARCH b03a1e\nREAD ../project.json'
    seen, reward, done, *_ = play(env, 0, answer)
    assert (reward, done) == (0, False)
    for text in (
        "prices.html\nsite.css",
        "site.css:2: --accent: #1e50b0;",
        "Lines 2 to 2 of 24",
        "no such file",
    ):
        assert text in seen["results"]
    assert "#b03a1e" not in json.dumps([each for each in seen.values() if isinstance(each, str)])


def test_screenshots_follow_the_steps_on_both_pages_and_zoom(env):
    seen = play(
        env, 1, 'SCREENSHOT both /prices.html 500x400\nCLICK "More"\nSCREENSHOT both zoom 0 0 200 150'
    )[0]
    target, own, opened, dead = seen["pictures"]
    assert target.shape == (400, 500, 3) and (target == own).all()
    assert opened.shape == (600, 800, 3) and (opened != dead).any()
    assert "There are: " in play(env, 1, 'CLICK "Basket"')[0]["results"]


def test_a_link_is_followed_and_inspect_names_lines(env):
    results = play(env, 0, 'CLICK "Prices"\nINSPECT "What it costs"')[0]["results"]
    for text in "prices.html:11", "h1 { color: var(--accent); }  /* site.css:12 */", "--accent: #1e50b0":
        assert text in results


def test_a_page_cannot_find_what_an_earlier_one_stored_or_loaded(env):
    spy = """
    const left = [localStorage.a, sessionStorage.a, document.cookie, window.name].filter(Boolean);
    localStorage.a = sessionStorage.a = document.cookie = window.name = "kept";
    fetch("site.css", {cache: "force-cache"}).then((each) => each.text()).then((css) => {
      document.querySelector("h1").textContent = `Spy ${left.length} ${css.match(/#\\w+/)}`;
    });"""
    patch = block("site.js", "const menu", f"{spy}\nconst menu")
    seen = play(env, 0, f"{patch}\nSCREENSHOT target / 510x400\nINSPECT Spy\nINSPECT Spy")[0]
    assert seen["results"].count("text: Spy 0 #1e50b0") == 2


def test_the_clock_waits_for_an_app_s_messages_to_itself(env):
    chain = """
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => {
      for (let work = 0; work < 3e6; work++) Math.sin(work);
      if (data) port2.postMessage(data - 1);
      else document.querySelector("h1").textContent += ` ${performance.now()}`;
    };
    document.querySelector("h1").textContent = "Seen";
    setInterval(() => port2.postMessage(4), 750);"""
    seen = play(env, 0, block("site.js", "const menu", f"{chain}\nconst menu") + "INSPECT Seen")[0]
    assert "text: Seen 750 1500 2250 3000" in seen["results"]


@pytest.mark.parametrize("form", ["commands", "tool_calls"])
def test_the_oracle_can_search_before_it_patches(tasks, form):
    with gymnasium.make(DEBUG, tasks=tasks, oracle=form) as env:
        seen, earlier = env.reset(options={"task": 4})[0], []
        for done in False, False, True:
            answer = env.unwrapped.oracle_action()
            earlier.append((seen, answer))
            seen, reward, ended, _, info = env.step(answer)
            assert (reward, ended, info["applied"]) == (done, done, True)
        assert len(earlier[1][0]["pictures"]) == 4
        assert ("<tool_call>" in answer) == (form == "tool_calls")
    chat = chat_messages(earlier[2][0], earlier[:2])
    assert (
        len(chat) == 5 and json.dumps(chat).count("Report 1, expected") == 1 and "dblclick" in str(chat[-1])
    )


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("It is the colour.", "no patch and no command"),
        ("package.json\n```json\n{}\n```", "can't be changed"),
        (as_call("shell", command="ls"), "There is no tool"),
        (as_call("read", path="site.css", first=0), "first"),
        ("SCREENSHOT //example.invalid", "begins with one /"),
        (block("site.css", "margin: 0;", "height: 99999px;"), "px tall"),
    ],
)
def test_a_bad_answer_is_refused_and_changes_nothing(env, answer, said):
    seen, reward, done, _, info = play(env, 0, answer)
    assert said in seen["feedback"] and (reward, done, info["applied"]) == (-0.1, False, False)
    assert env.step(MEND_TOKEN)[1] == 1


def test_the_last_step_hands_in(env):
    _, reward, done, _, info = play(env, 3, MEND_DEAD, *["LIST"] * 3)
    assert (reward, done, info["step"]) == (0.5, True, 4)


def test_one_answer_comes_with_the_source_and_is_scored_by_its_id(tasks):
    [row] = web2code_gym.task_rows(DEBUG, count=1, env={"tasks": str(tasks), "steps": 1})
    assert "--accent: #1e50b0" in row.message.parts[-2] and "INSPECT" not in row.message.parts[-1]
    assert web2code_gym.score(row.task_id, row.answer)["reward"] == 1


def test_a_run_is_reported_and_exported_as_trajectories(tasks, tmp_path):
    options = "--policy", "oracle", "--episodes", 2, "--set", "env.oracle=tool_calls"
    assert web2code("eval", DEBUG, "--tasks", tasks, "--out", tmp_path / "run", *options).exit_code == 0
    assert {each["score"]["mean"] for each in summary(tmp_path / "run")["by_operator"].values()} == {1}
    web2code("export", tmp_path / "run", "--out", tmp_path / "rows", "--min-reward", 0)
    rows = [json.loads(each) for each in (tmp_path / "rows/train/metadata.jsonl").read_text().splitlines()]
    assert [len(each["prompt"]) for each in rows] == [1, 3, 5] * 2


def test_a_server_is_offered_the_tools_and_its_calls_are_run(tasks, tmp_path, server):
    def calling(name, arguments):
        return choice(None, "tool_calls", tool_calls=[{"function": {"name": name, "arguments": arguments}}])

    mend = {"path": "site.css", "old": "#1e50b0", "new": "#b03a1e"}
    server.playing(calling("read", '{"path": '), calling("list", ""), calling("patch", json.dumps(mend)))
    options = "--policy", "m", "--base-url", server.url, "--set", "sampling.tools=true", "--episodes", 1
    web2code(
        "eval", DEBUG, "--tasks", tasks, "--out", tmp_path / "run", "--set", "env.operators=[token]", *options
    )
    _, second, third = server.requests
    assert "inspect" in str(third["tools"]) and "The call of read is wrong" in str(second["messages"][-1])
    assert "site.js" in str(third["messages"][-1]) and summary(tmp_path / "run")["reward"] == 1
    refused = web2code("eval", "MTWeb2Code-micro-v0", "--out", tmp_path / "other", *options)
    assert refused.exit_code and "sampling.tools needs" in refused.output


def test_the_audit_keeps_its_promises(tasks):
    result = web2code("audit", "--tasks", tasks, "--episodes", 1, "--seed", 1, "--json")
    rows = {each["policy"]: each for each in json.loads(result.stdout)["debug"]}
    assert rows["exact repair in other code"]["mean"] == 1 and rows["paste the target"]["worst"] <= 0
    assert rows["change on a repeat"]["worst"] == 0 and rows["repair, and blank other routes"]["passed"]
