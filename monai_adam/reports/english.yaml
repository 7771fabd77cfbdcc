# How English reports are worded, whatever the body part. "(a|b|) c" stands for "a c", "b c" and "c".
# Case and hyphens do not count, and the longest phrase wins.
version: 1

sections:
  findings: [findings, finding, findings and impression, findings/impression, description, interpretation]
  summary: [impression, impressions, conclusion, conclusions, opinion, summary, addendum, final impression]
  # Not read, to the end of the section.
  background:
    - (clinical|patient|medical|past medical|) (history|hx|pmh)
    - (clinical|) (indication|indications)
    - clinical (information|info|details|data|question|notes|statement|diagnosis)
    - reason for (this|the|) (exam|examination|study|request|referral)
    - (admitting|referring|provisional) diagnosis
    - (underlying|) medical condition
    - (reason|symptoms|signs and symptoms|chief complaint|question|notification|wet read|pfi)
    - provisional findings impression (pfi|)
    - (recommendation|recommendations|recommendation s)
  # Not read, for one sentence: the findings often follow without a heading of their own.
  note:
    - (comparison|comparisons|prior|priors|reference) (exam|exams|study|studies|film|films|)
    - (technique|examination|exam|study|procedure|type of examination)

sides:
  left: [left, lt, l]
  right: [right, rt, r]
  both:
    - (both|bilateral|bilaterally|bilat|b/l|either)
    - (left|right|l|r) (slightly|much|) (greater|worse|more|larger) than (the|) (left|right|l|r)

cues:
  # These five open a scope, which runs on over a list.
  deny:
    - (no|not|without|w/o|neither|lack of|absence of|negative for|neg for|free of|clear of|rather than)
    - (resolution|removal|clearing|clearance) of
    - (no longer|isn't|aren't|doesn't|don't)
  hedge:
    - (probable|probably|prob|likely|presumably|borderline|apparent)
    - (favor|favors|favoring|favour|favours|favouring|favored to|favoured to)
    - (is|are) (most|more|) (likely|probable) (due|related|secondary|attributable) to
  guess:
    - (possible|possibly|poss|possibility|perhaps|maybe|may|may not|might|could|potential|potentially)
    - (questionable|questionably|question|query|equivocal|suspect|whether)
    - (suspicious|suspicion|concerning|concern|worrisome|suggestion) (is|) (for|of)
    - (suggest|suggests|suggesting|suggestive)
    - (not|cannot|can not|can't|could not|unable to) (entirely|completely|definitely|totally|) (exclude|rule out)
    - (rule out|r/o|differential|ddx|consider|consideration|considerations)
  persist:
    - (no|without) (significant|substantial|relevant|appreciable|definite|) (interval|) (change|changes|improvement)
    - (change|increase|decrease|improvement|progression|worsening|reduction|growth) (in|of)
    - (partial|incomplete|near|near complete|nearly complete|almost complete|some|slight|no) (interval|) (resolution|clearing) of
  suppose:
    - (history|hx|h/o) (of|)
    - (evaluate|evaluation|evaluating|eval|assess|assessment|assessing|screening|monitor|look|workup) for
    - (correlate|correlation) (clinically|) (for|with)
    - to (help|) (exclude|rule out|ensure|document|confirm|assure|detect)
    - (sensitive|sensitivity|insensitive) (for|to|in)
    - (limits|limit|limiting|limited|precludes) (the|) (evaluation|assessment) of
    - (detection of|could obscure|may obscure|can obscure)
    - (if|if there is|if there are|if there remains|risk of|risk for|treatment for|treatment of|treated for)
  # These four speak of what precedes them, or else of what follows.
  denied:
    - (resolved|cleared|removed|absent|gone|none|negative|excluded|ruled out|removal|discontinued|disappeared)
    - (not|no longer) (definitely|clearly|convincingly|currently|now|again|radiographically|) (seen|present|visible|visualized|visualised|identified|evident|apparent|appreciated|demonstrated|detected|observed|noted|suspected)
  hedged:
    - (is|are|remains|seems|appears) (also|most|more|very|) (likely|probable)
    - (likely|probably) (also|) (present|remains|persists)
    - (suspected|presumed|favored|favoured)
  guessed:
    - (not|cannot|can not|can't|could not) (be|) (entirely|completely|definitely|totally|fully|definitively|) (be|) (excluded|ruled out)
    - (difficult|hard|impossible) to (entirely|completely|) (exclude|rule out)
    - (is|are|remains|seems|appears) (also|) (possible|questionable|equivocal|less likely)
    - (may|might|could) (also|) (be present|be seen|coexist|exist|remain|persist)
    - possibly (also|) (present|remains|persists)
    - (may|might|could|would|can) (also|) (have|give|produce) (a similar|this|the same) appearance
    - (questioned|suggested|considered|unlikely|a possibility|a consideration|in the differential)
    - not (well|as well) (seen|visualized|visualised|appreciated|demonstrated)
    - if (any|present)
    - "?"
  supposed:
    - (may|might|can|could) not be (seen|visible|demonstrated|detected|evident|apparent|visualized)
    - (may|might|can|could) be (radiographically|) (missed|occult|obscured)
  # A phrase with one of these states a finding of its own, so it is no item in a denied list.
  affirm:
    - (stable|unchanged|persistent|persisting|continued|again|still|known|residual|similar|redemonstrated|redemonstration)
    - (small|tiny|trace|minimal|minimally|mild|mildly|moderate|moderately|severe|severely|marked|markedly|slight|slightly|some)
    - (improved|improving|decreased|decreasing|resolving|clearing|smaller|larger|worse|worsened|development|placement)
    - (not|partially|partly|nearly|almost|largely|mostly|incompletely) (yet|) (completely|entirely|fully|) (resolved|cleared)
    - not (significantly|substantially|appreciably|) (changed|improved)
    - not previously (seen|present|visible|visualized|identified|evident|noted)
    - not (definitely|clearly|well|) (seen|present|visible|visualized|identified|evident|apparent) (previously|before|earlier)
    - not (definitely|clearly|well|) (seen|present|visible|visualized|identified|evident|apparent) (on|in) (the|) (prior|previous|earlier|comparison)
  # The same, unless an "or" follows.
  introduce: [a, an, the, new, increased, increasing, worsening]
  normal:
    - (normal|normally|unremarkable|clear|intact|wnl|nl|sharp|midline|preserved|maintained|nonenlarged|non enlarged)
    - (well|normally|adequately|fully|symmetrically) (expanded|inflated|aerated|defined|positioned)
    - (expanded|inflated|aerated|satisfactory|appropriate|adequate|good|symmetric|symmetrical|smooth|patent|distinct)
    - (top|high|borderline|upper) normal
    - (upper|) (limit|limits|range) (of|) normal
  verb: [is, was, has, appears, remains, seems, persists, shows, demonstrates, measures]
  plural_verb: [are, were, have, appear, remain, seem, persist, show, demonstrate]
  at: [in, within, at, "on", involving, throughout, into]
  # What follows is a landmark on the film, not the organ that is diseased.
  near:
    - (overlying|overlies|overlie|overlapping|over|near|above|below|beneath|behind|between|along|abutting|beside)
    - (adjacent|next|lateral|medial|superior|inferior|anterior|posterior) to
    - (obscuring|obscures|silhouetting|level of)
  refer: [this, these, it, they, findings, finding, appearance]
  # The rest join phrases.
  comma: [","]
  colon: [":"]
  and: [and, as well as, plus, "&"]
  or: [or, nor, and/or, versus, vs, /]
  with: [with, w/, after, following, status post, s/p, despite, causing, resulting in, leaving, containing, given, since]
  means:
    - (consistent|compatible|in keeping) with
    - (due|secondary|related|attributable) to
    - (represent|represents|representing|reflect|reflects|reflecting|indicate|indicates|indicating|indicative of)
    - (c/w|from|such as|including|include|includes)
  stop:
    - (but|however|although|though|whereas|while|yet|except|otherwise|;)
    - (other than|apart from|aside from|besides)
    - there (is|are|has|have|was|were|remains|remain|appears)
  which: [which]
  # Phrases that only look like a cue or a finding.
  ignore:
    - (not only|if not|left in place|as described above|as above|not clear)
    # RadGraph calls these observations, but they are no abnormality.
    - (size|sized|contour|contours|silhouette|silhouettes|configuration|position|positioning|caliber|limits|volumes)
    - (acute|chronic|focal|large|change|changes|tip|terminates|terminating|ends|in place|aeration|expansion|inflation)
