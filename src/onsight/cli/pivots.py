"""`onsight index`, `onsight tune` and `onsight rerank`."""

import json
import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from onsight.cli import options
from onsight.core.errors import OnsightError

IndexFolder = Annotated[Path, Option(help="The index of captions.")]

log = logging.getLogger(__name__)


def index(
    context: typer.Context,
    files: Annotated[
        list[Path], Argument(help="Tables, COCO captions, or files of a caption a line.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The index to make or add to.")],
    lang: Annotated[
        str | None, Option(help="The captions' language. A column such as text_de is then used.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(help="The pictures' vectors: siglip, resnet or none.", show_default="siglip"),
    ] = None,
    detect: Annotated[bool, Option("--detect", help="Detect categories, for TSR-HCA.")] = False,
    idf: Annotated[
        Path | None, Option(help="Count idf on these lines, not on the captions.")
    ] = None,
    instances: options.Instances = None,
    features: options.Features = None,
    ray: options.Ray = None,
    device: options.Device = "auto",
    text_column: options.TextColumn = None,
    image_column: options.ImageColumn = None,
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    no_images: options.NoImages = False,
    allow_private: options.AllowPrivate = False,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Make a collection of target-language captions and their pictures, or add to one."""
    from onsight.cli.progress import log_problems, progress_bar
    from onsight.formats.coco import read_categories
    from onsight.formats.textfile import read_lines
    from onsight.jobs.pivots import read_captions
    from onsight.pivots import add_to_index

    captions = []
    for file in files:
        pairs, lang = read_captions(file, options.reading(context), lang)
        captions += pairs
    with progress_bar() as show:
        added = add_to_index(
            output,
            captions,
            language=lang,
            encoder=encoder,
            features=features,
            categories=read_categories(instances) if instances else None,
            detect=detect,
            idf_corpus=read_lines(idf) if idf else None,
            device=device,
            mapper=options.mapper(context),
            report=partial(show, "Pictures"),
        )
    problems = log_problems(added.problems)
    log.info("%s holds %d captions, of which %d are new.", output, added.total, added.captions)
    raise typer.Exit(options.NEEDS_A_LOOK if problems else 0)


def tune(
    context: typer.Context,
    file: Annotated[
        Path, Argument(help="A table with references, a text a line, or n-best lists.")
    ],
    pivots: IndexFolder,
    target: options.Target = None,
    source: options.SourceLanguage = None,
    ref: options.References = None,
    lists: Annotated[
        bool, Option("--n-best-lists", help="FILE holds another system's n-best lists.")
    ] = False,
    system: options.PivotSystem = None,
    scoring: options.Scoring = None,
    instances: options.Instances = None,
    model: options.Model = None,
    dictionary: options.Dictionaries = None,
    beam: options.Beam = None,
    features: options.Features = None,
    entities: options.Entities = None,
    device: options.Device = "auto",
    text_column: options.TextColumn = None,
    image_column: options.ImageColumn = None,
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    no_images: options.NoImages = False,
    allow_private: options.AllowPrivate = False,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Choose the reranking parameters on a development set, and save them in the index."""
    from onsight.cli.progress import log_problems
    from onsight.jobs.pivots import (
        Examples,
        development_rows,
        drafted_parts,
        listed_examples,
        listed_parts,
        read_lists,
    )
    from onsight.metrics import Bleu
    from onsight.pivots.tuning import tune
    from onsight.text.moses import is_tokenized

    collection = options.open_pivots(context.params)
    target = target or (None if model else collection.index.language)
    if not lists:
        collection.check_language(language := options.languages(context, target)[1])
        examples: Examples = options.examples(context, file, (target or language).lower(), ref)
        alone = dict.fromkeys(["pivots", "system", "scoring", "instances"])
        make = options.translators(
            context, senses=False, beam=beam or collection.usual.k_n, **alone
        )
        parts = drafted_parts(make(target), examples)
    elif ref:
        found, pictures = read_lists(file, options.reading(context))
        language, parts = target or "en", listed_parts(found)
        examples = listed_examples(file, pictures, ref, encoding)
    else:
        raise OnsightError("N-best lists need their references in --ref.")
    rows = [row for row in development_rows(collection, parts, examples) if row.reference.strip()]
    if not rows:
        raise OnsightError(f"{file}: no row has a reference.")
    problems = log_problems(filter(None, (row.picture.problem for row in rows if row.picture)))
    metric = Bleu(language, tokenized=is_tokenized([row.reference for row in rows]))
    tuning = tune(collection, rows, metric)
    collection.save(tuning.parameters)
    method = {"system": collection.retriever.system, "scoring": collection.scoring}
    print(json.dumps(method | asdict(tuning), indent=2))
    log.info("BLEU on these rows: %.2f without pivots, %.2f with them.", tuning.base, tuning.score)
    raise typer.Exit(options.NEEDS_A_LOOK if problems else 0)


def rerank(
    context: typer.Context,
    file: Annotated[Path, Argument(help="N-best lists of Moses, cdec, nmtpytorch or fairseq.")],
    pivots: IndexFolder,
    output: options.Output = None,
    n_best: Annotated[int, Option(min=0, help="Write so many of each, in Moses' layout.")] = 0,
    report: Annotated[Path | None, Option(help="List the moved rows here, as JSON Lines.")] = None,
    explain: Annotated[Path | None, Option(help="Show the moved rows as a web page.")] = None,
    system: options.PivotSystem = None,
    scoring: options.Scoring = None,
    instances: options.Instances = None,
    features: options.Features = None,
    device: options.Device = "auto",
    image_list: options.ImageList = None,
    images: options.ImageFolder = None,
    allow_private: options.AllowPrivate = False,
    encoding: options.Encoding = None,
) -> None:
    """Choose from another system's n-best lists with the captions of similar pictures."""
    from onsight.cli.progress import Tally
    from onsight.core.atomic import check_destinations
    from onsight.formats.nbest import result_lines
    from onsight.formats.textfile import write_text
    from onsight.jobs.pivots import read_lists, reranked
    from onsight.web.explanations import Explanations

    check_destinations(filter(None, [file, image_list]), [output, report, explain])
    collection = options.open_pivots(context.params)
    lists, pictures = read_lists(file, options.reading(context))
    results, tally, page = list(reranked(collection, lists, pictures)), Tally(), Explanations()
    for number, (result, picture) in enumerate(zip(results, pictures, strict=True)):
        tally.add(place := f"{file}, sentence {number}", result)
        if explain and page.has_room(result):
            page.add(place, "", picture, result, None)
    numbered = list(enumerate(results))
    lines = (line for pair in numbered for line in result_lines(*pair, n_best))
    write_text(lines if n_best else (f"{result.text}\n" for result in results), output)
    if report:
        notable = ({"sentence": n, **asdict(r)} for n, r in numbered if r.is_changed or r.problems)
        write_text((json.dumps(each, ensure_ascii=False) + "\n" for each in notable), report)
    if explain:
        page.write(explain)
    tally.log_summary()
    raise typer.Exit(options.NEEDS_A_LOOK if tally.suspect else 0)
