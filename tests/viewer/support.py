from sidecar.present import viewer_json
from sidecar.service.graph import feed

MARKUP = '</script><!--<img src=x onerror=alert(1)>{{script}} <b>bold</b> & "quoted"'
NARROW = {"width": 400, "height": 800}


def ask(repo, resource, **params):
    return viewer_json.answer(feed.answer(repo.project(), resource, params))


def adr(repo, number, title, text="We will.", status="Accepted", day="2024-01-01"):
    content = f"# {number}. {title}\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Decision\n\n{text}\n"
    repo.write(f"docs/adr/{number:04}-{title.split()[-1].lower()}.md", content)


def lowest_contrast(page, selector):
    """Of the text in some elements against what is behind it, as WCAG 2 defines it, with opacity counted."""
    return page.locator(selector).evaluate_all(
        """(elements) => {
          const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
          const paint = (colour, alpha) => {
            Object.assign(pen, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
            const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
              .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
          };
          const hasText = (one) => [...one.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
          const all = elements.flatMap((one) => [one, ...one.querySelectorAll("*")]);
          return Math.min(...all.filter((one) => hasText(one) && one.checkVisibility()).map((element) => {
            const styles = [];
            for (let one = element; one; one = one.parentElement) styles.unshift(getComputedStyle(one));
            let [opacity, behind] = [1, 0];
            for (const style of styles) behind = paint(style.backgroundColor, (opacity *= style.opacity));
            const text = paint(styles.at(-1).color, opacity);
            return Math.max(text / behind, behind / text);
          }));
        }"""
    )
