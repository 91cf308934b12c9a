"""The PowerPoint file that slides start from: the company's template, or our own plain one."""

import base64
import re
import zipfile
from io import BytesIO
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.exc import PythonPptxError
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.util import Pt

from claimdash.errors import ClaimdashError
from claimdash.plotting.theme import GREY, INK, Style
from claimdash.reading.formats.limits import check_unpacked

# Left, top, width and height, in points.
Box = tuple[float, float, float, float]
MOST_BYTES = 10e6
OUR_BOXES: dict[KIND, Box] = {
    KIND.TITLE: (40, 34, 880, 66),
    KIND.BODY: (40, 106, 880, 400),
    KIND.FOOTER: (260, 508, 440, 24),
    KIND.DATE: (40, 508, 200, 24),
    KIND.SLIDE_NUMBER: (870, 508, 50, 24),
}
UNREADABLE = (zipfile.BadZipFile, PythonPptxError, etree.XMLSyntaxError, KeyError, ValueError, AttributeError)


def template_from(data: bytes) -> str:
    """A .pptx or .potx without its slides, in base64, as the house style holds it."""
    try:
        file = pptx.Presentation(_as_presentation(data))
        _empty(file)
        content_layout(file)
        accents(file)
    except UNREADABLE as error:
        raise ClaimdashError(
            "This is not a PowerPoint template that can be read. Save it as .pptx or .potx, with "
            "no password or macros."
        ) from error
    links = [each for each in file.part.package.iter_rels() if each.is_external]
    if any(each.reltype != RELATIONSHIP_TYPE.HYPERLINK for each in links):
        raise ClaimdashError(
            "This template fetches a picture or a file from elsewhere. Embed that, and save it again."
        )
    saved = BytesIO()
    file.save(saved)
    if saved.tell() > MOST_BYTES:
        raise ClaimdashError("Without its slides this template is still over 10 MB. Compress its pictures.")
    return base64.b64encode(saved.getvalue()).decode()


def _as_presentation(data: bytes) -> BytesIO:
    """A .potx differs only in the type that it declares."""
    copy = BytesIO()
    with zipfile.ZipFile(BytesIO(data)) as given, zipfile.ZipFile(copy, "w") as made:
        check_unpacked("This template", sum(each.file_size for each in given.infolist()))
        for name in given.namelist():
            part = given.read(name)
            made.writestr(
                name,
                part.replace(b".template.main", b".presentation.main")
                if name == "[Content_Types].xml"
                else part,
            )
    return copy


def _empty(file: Any) -> None:
    """Of slides, and of all that names them or their authors."""
    for name in ("p:sldIdLst", "p:custShowLst", "p:extLst"):
        for element in file.element.findall(qn(name)):
            file.element.remove(element)
    for owner in (file.part, file.part.package):
        for key, link in list(owner._rels.items()):
            if re.search(
                "/(slide|thumbnail|commentAuthors|authors|extended-properties|changesInfo|revisionInfo)$",
                link.reltype,
            ):
                owner._rels.pop(key)


def opened(style: Style) -> Any:
    if not style.template:
        return _ours(style)
    try:
        return pptx.Presentation(BytesIO(base64.b64decode(style.template)))
    except UNREADABLE as error:
        raise ClaimdashError("The house style's PowerPoint template is damaged. Upload it again.") from error


def box_of(shape: Any) -> Box:
    return shape.left / Pt(1), shape.top / Pt(1), shape.width / Pt(1), shape.height / Pt(1)


def holders(layout: Any, *kinds: KIND) -> list[Any]:
    """Its placeholders of these kinds, largest first."""
    found = [
        each
        for each in layout.placeholders
        if each.placeholder_format.type in kinds and each.width and each.height
    ]
    return sorted(found, key=lambda each: -each.width * each.height)


def body_of(layout: Any) -> Box:
    """It ends above any footer that reaches into it."""
    left, top, width, height = box_of(holders(layout, KIND.OBJECT, KIND.BODY)[0])
    feet = [box_of(each)[1] for each in holders(layout, KIND.FOOTER, KIND.SLIDE_NUMBER)]
    return left, top, width, min([height, *(foot - top for foot in feet if foot > top + 0.7 * height)])


def _layouts(file: Any) -> list[Any]:
    return [layout for master in file.slide_masters for layout in master.slide_layouts]


def content_layout(file: Any) -> Any:
    """The first with a title, and one body that takes a good part of the slide."""
    for kinds in ((KIND.OBJECT,), (KIND.OBJECT, KIND.BODY)):
        for layout in _layouts(file):
            bodies, room = holders(layout, *kinds), file.slide_width * file.slide_height
            large = [
                each
                for each in holders(layout, KIND.OBJECT, KIND.BODY, KIND.PICTURE)
                if each.width * each.height > room / 8
            ]
            upright = not layout.element.xpath(".//a:bodyPr[contains(@vert, 'ert')]")
            if (
                holders(layout, KIND.TITLE)
                and bodies
                and len(large) == 1
                and upright
                and bodies[0].width * bodies[0].height > room / 4
            ):
                return layout
    raise ClaimdashError(
        "This template has no layout with a title and one large box for content. Add one, such as "
        '"Title and Content", under View, Slide Master.'
    )


def cover_layout(file: Any) -> Any:
    covers = (
        each
        for each in _layouts(file)
        if holders(each, KIND.CENTER_TITLE, KIND.SUBTITLE) and holders(each, KIND.CENTER_TITLE, KIND.TITLE)
    )
    return next(covers, None) or content_layout(file)


def _theme(file: Any) -> Any:
    return content_layout(file).slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)


def accents(file: Any) -> tuple[str, ...]:
    scheme = etree.fromstring(_theme(file).blob, etree.XMLParser(resolve_entities=False))
    found = (scheme.find(f".//{qn('a:clrScheme')}/{qn(f'a:accent{number}')}/*") for number in range(1, 7))
    colours = (f"#{each.get('lastClr') or each.get('val')}".lower() for each in found)
    return tuple(each if re.fullmatch("#[0-9a-f]{6}", each) else GREY for each in colours)


def text_colour(layout: Any) -> Any:
    """That of its body, as XML. Over dark artwork it is light, though the theme's text is not."""
    body, master = holders(layout, KIND.OBJECT, KIND.BODY)[0], layout.slide_master
    styles = [
        *(each.element.xpath(".//a:lstStyle/a:lvl1pPr") for each in (body, *holders(master, KIND.BODY))),
        master.element.xpath(".//p:bodyStyle/a:lvl1pPr"),
    ]
    fill = "/".join(map(qn, ("a:defRPr", "a:solidFill")))
    return next(
        (colour for style in styles for level in style for colour in level.findall(f"{fill}/*")), None
    )


def place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = (round(each * Pt(1)) for each in box)


def _ours(style: Style) -> Any:
    """python-pptx's own is 4:3. Widened and restyled, its layouts also suit slides that the user adds."""
    file: Any = pptx.Presentation()
    _empty(file)
    file.slide_width, file.slide_height = Pt(960), Pt(540)
    file.element.sldSz.attrib.pop("type", None)
    master = file.slide_master
    for layout in (master, *file.slide_layouts):
        for shape in layout.placeholders:
            if shape._element.spPr.xfrm is not None:
                shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
    for shape in master.placeholders:
        place(shape, OUR_BOXES[shape.placeholder_format.type])
    for shape, box in zip(
        cover_layout(file).placeholders, [(70, 150, 820, 130), (70, 290, 820, 110)], strict=False
    ):
        place(shape, box)
    for layout in (master, cover_layout(file)):
        for level in layout.element.xpath(".//a:lvl1pPr[@algn='ctr']"):
            level.set("algn", "l")
    for tint in cover_layout(file).element.xpath(".//a:tint"):
        tint.getparent().remove(tint)
    master.element.xpath(".//p:titleStyle//a:defRPr")[0].set("b", "1")
    master.element.xpath(".//p:titleStyle//a:schemeClr")[0].set("val", "tx2")
    theme = _theme(file)
    for name, colour in (("accent1", style.colour), ("dk2", style.text_colour), ("dk1", INK)):
        entry = f'<a:{name}><a:srgbClr val="{colour[1:].upper()}"/></a:{name}>'
        theme._blob = re.sub(
            f"<a:{name}>.*?</a:{name}>".encode(), entry.encode(), theme.blob, count=1, flags=re.DOTALL
        )
    return file
