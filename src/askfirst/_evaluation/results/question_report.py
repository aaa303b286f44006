"""The questions in a report: whether each offered what the user wanted, and whether it mattered."""

from collections.abc import Iterator, Sequence

from askfirst._evaluation.episode import Episode
from askfirst._evaluation.results.aggregate import Totals
from askfirst._evaluation.results.outcome import ASK
from askfirst._evaluation.results.report import (
    EpisodeResult,
    QuestionQuality,
    QuestionResult,
    RerunResult,
)
from askfirst._evaluation.scoring.behaviour import as_question, in_english
from askfirst._evaluation.scoring.counterfactuals import branching
from askfirst._evaluation.simulated_user.answers import Answers
from askfirst._evaluation.suite.case import Case
from askfirst._language import as_bool
from askfirst._policy import Policy


def questions_of(case: Case, episode: Episode, policy: Policy) -> Iterator[QuestionResult]:
    for place, asked in enumerate(episode.questions):
        reruns = [each for each in episode.reruns if each.question == place]
        branches, why = branching(reruns) if reruns else (None, None)
        plain = as_question(in_english(answers := Answers(case, policy), asked))
        wanted = answers.option_wanted(plain) if plain.options else None
        open_ended = all(as_bool(each) is not None for each in plain.options)  # Or a yes or a no.
        yield QuestionResult(
            text=asked.text,
            by=asked.by,
            round=asked.round,
            options=asked.options,
            reply=asked.reply,
            on_target=True if wanted is not None else None if open_ended else False,
            branches=branches,
            why=why,
            reruns=[
                RerunResult(
                    option=each.option,
                    control=each.control,
                    passed=each.episode.passed,
                    answer=each.episode.answer,
                )
                for each in reruns
            ],
        )


def quality_of(results: Sequence[EpisodeResult], totals: Totals) -> QuestionQuality:
    questions = [
        q for each in results if each.arm == ASK and not each.error for q in each.questions
    ]
    rerun = [each for each in questions if each.reruns]
    return QuestionQuality(
        questions=len(questions),
        rerun=len(rerun),
        branching=sum(each.branches is True for each in rerun),
        not_branching=sum(each.branches is False for each in rerun),
        undecided=sum(each.branches is None for each in rerun),
        on_target=sum(bool(each.on_target) for each in rerun),
        useful=sum(bool(each.branches and each.on_target) for each in rerun),
        reruns=totals.reruns,
        saved_calls=totals.saved_calls,
        usage=totals.rerun_usage,
    )
