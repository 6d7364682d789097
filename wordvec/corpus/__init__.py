"""Text to word ids: any source is tokenised once, into one memory-mapped file."""

from wordvec.corpus.classic import ClassicCorpus, classic_corpus
from wordvec.corpus.corpus import Corpus, as_corpus, document_corpus
from wordvec.corpus.encoded import EncodedText, Vocabulary
from wordvec.corpus.idfile import LINE_END
from wordvec.corpus.sentences import LineSentence, PathLineSentences, Text8Corpus
from wordvec.corpus.tokens import Tokens, tokenizer

__all__ = [
    "LINE_END",
    "ClassicCorpus",
    "Corpus",
    "EncodedText",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Tokens",
    "Vocabulary",
    "as_corpus",
    "classic_corpus",
    "document_corpus",
    "tokenizer",
]
