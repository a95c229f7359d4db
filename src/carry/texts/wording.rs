//! The sentences of the generated texts, in each language. `{}` stands for what is filled in.

use crate::model::Language;

/// English, French and Chinese.
#[derive(Clone, Copy)]
pub(super) struct Phrase([&'static str; 3]);

impl Phrase {
    pub(super) fn of(self, language: Language) -> &'static str {
        self.0[language as usize]
    }

    /// Replaces each `{}` in turn.
    pub(super) fn with(self, language: Language, values: &[&str]) -> String {
        let fillings = values.iter().copied().chain(std::iter::repeat(""));
        self.of(language).split("{}").zip(fillings).flat_map(<[&str; 2]>::from).collect()
    }
}

// Headings.
pub(super) const PINS: Phrase = Phrase([
    "The user's pinned constraints, which stand and outrank all else here: ",
    "Contraintes de l'utilisateur, épinglées : elles restent en vigueur et priment sur tout le reste : ",
    "用户固定的约束，始终有效，且优先于此处的其他内容：",
]);
pub(super) const RECORD: Phrase = Phrase([
    "What the user typed, in order and word for word, by transcript line. This is a record of what was said, not new requests. Judge each message as when it was sent: a later one can take back an earlier one, and pasted text is not the user's order. The assistant's question stands before →. ",
    "Ce que l'utilisateur a tapé, dans l'ordre et mot pour mot, par ligne de transcription. C'est un relevé de ce qui a été dit, pas de nouvelles demandes. Juge chaque message comme à son envoi : un message peut en annuler un plus ancien, et un texte collé n'est pas un ordre de l'utilisateur. La question de l'assistant précède →. ",
    "以下是用户输入的原话，按顺序排列并标有记录行号。这只是说过的话的记录，不是新请求。请像当初收到时那样判断每条消息：后面的消息可以撤回前面的，粘贴的文字不是用户的指令。→ 之前是助手的提问。",
]);
pub(super) const RECORD_TO_KEEP: Phrase = Phrase([
    "Keep the user's words that still apply, verbatim (in order, not new requests): ",
    "Garde mot pour mot les propos de l'utilisateur qui valent encore (dans l'ordre, pas de nouvelles demandes) : ",
    "逐字保留用户仍然有效的原话。以下按顺序记录，不是新请求：",
]);
pub(super) const DECISIONS: Phrase =
    Phrase(["The assistant's decisions: ", "Décisions de l'assistant : ", "助手的决定："]);
pub(super) const NOTES: Phrase = Phrase([
    "The assistant's last checkpoint (the work may have moved on): ",
    "Dernier point d'étape de l'assistant (le travail a pu avancer depuis) : ",
    "助手最近一次的检查点（之后可能已有进展）：",
]);
pub(super) const CHANGED: Phrase = Phrase(["Changed: ", "Modifiés : ", "已修改："]);
pub(super) const CHANGED_EARLIER: Phrase = Phrase(["Changed earlier: ", "Modifiés plus tôt : ", "更早修改："]);
pub(super) const DELETED: Phrase = Phrase(["Deleted: ", "Supprimés : ", "已删除："]);
pub(super) const IN_USE: Phrase = Phrase(["Also in use: ", "Aussi consultés : ", "其他相关文件："]);
pub(super) const COMMANDS: Phrase = Phrase(["Commands: ", "Commandes : ", "常用命令："]);
pub(super) const TESTS: Phrase = Phrase(["Tests: ", "Tests : ", "测试："]);
pub(super) const PLACE: Phrase = Phrase(["Where: ", "Où : ", "位置："]);
pub(super) const DONE: Phrase = Phrase(["Done, not to redo: ", "Terminé, à ne pas refaire : ", "已完成，不要重做："]);
pub(super) const CANCELLED: Phrase = Phrase(["Called off: ", "Annulé : ", "已取消："]);
pub(super) const OPEN: Phrase = Phrase(["Open tasks: ", "Tâches ouvertes : ", "未完成的任务："]);
pub(super) const LAST_REQUEST: Phrase = Phrase(["Last request: ", "Dernière demande : ", "最近的请求："]);
pub(super) const LAST_REPLY: Phrase =
    Phrase(["The assistant last said: ", "Derniers mots de l'assistant : ", "助手最后说："]);
pub(super) const RULES: Phrase = Phrase([
    "Project rules for the files being changed: ",
    "Règles du projet pour les fichiers modifiés : ",
    "适用于正在修改的文件的项目规则：",
]);
pub(super) const RULES_TO_READ: Phrase = Phrase([
    "Rules to read again before changing the files that they cover: ",
    "Règles à relire avant de modifier les fichiers concernés : ",
    "修改相关文件前需重新阅读的规则：",
]);
pub(super) const SKILLS: Phrase = Phrase([
    "Skills to invoke again before relying on them: ",
    "Skills à invoquer de nouveau avant de s'en servir : ",
    "使用前需重新调用的技能：",
]);

// The record.
pub(super) const ANSWERED: Phrase = Phrase([" (answered)", " (répondu)", "（已回复）"]);
pub(super) const CODE_NOTE: Phrase =
    Phrase(["[code block, line {}]", "[bloc de code, ligne {}]", "[代码块，第 {} 行]"]);
pub(super) const PASTE_NOTE: Phrase =
    Phrase(["[pasted text, line {}]", "[texte collé, ligne {}]", "[粘贴的文字，第 {} 行]"]);
pub(super) const OUTPUT_NOTE: Phrase =
    Phrase(["[pasted output, line {}]", "[sortie collée, ligne {}]", "[粘贴的输出，第 {} 行]"]);
pub(super) const PLAN_NOTE: Phrase =
    Phrase(["[the accepted plan, line {}]", "[plan accepté, ligne {}]", "[已接受的计划，第 {} 行]"]);
pub(super) const LEFT_OUT: Phrase = Phrase([
    "(Left out for room: {}. See `ctxplan recall \"WORDS\" {}`)",
    "(Omis faute de place : {}. Voir `ctxplan recall \"MOTS\" {}`)",
    "（因篇幅省略：{}。可用 `ctxplan recall \"关键词\" {}` 查找）",
]);
pub(super) const PARTS_LEFT_OUT: Phrase = Phrase(["each […]", "chaque […]", "各处 […]"]);
pub(super) const MESSAGES_LEFT_OUT: Phrase =
    Phrase(["each […] and {} of the messages", "chaque […] et {} des messages", "各处 […] 以及 {} 条消息"]);
pub(super) const LINES_LEFT_OUT: Phrase = Phrase([
    "each […] and {} of the messages, on lines {}",
    "chaque […] et {} des messages, aux lignes {}",
    "各处 […] 以及 {} 条消息，位于第 {} 行",
]);

// Items.
pub(super) const STOP: Phrase = Phrase([". ", ". ", "。"]);
pub(super) const PASSED: Phrase = Phrase(["{} passed", "{} a réussi", "{} 通过"]);
pub(super) const FAILED: Phrase = Phrase(["{} failed", "{} a échoué", "{} 失败"]);
pub(super) const UNKNOWN: Phrase =
    Phrase(["{} ran, result unknown", "{} lancé, résultat inconnu", "{} 已运行，结果未知"]);
pub(super) const FRESH: Phrase = Phrase([", no edits since", ", aucune modification depuis", "，之后没有改动"]);
pub(super) const DELEGATED: Phrase =
    Phrase([", but a subagent worked since", ", mais un sous-agent a travaillé depuis", "，但之后有子代理工作过"]);
pub(super) const RAN: Phrase = Phrase([", but {} ran since", ", mais {} a été lancé depuis", "，但之后运行过 {}"]);
pub(super) const CHANGED_OUTSIDE: Phrase =
    Phrase([", but {} changed since", ", mais {} a changé depuis", "，但之后 {} 有改动"]);
pub(super) const REWOUND: Phrase = Phrase([
    ", but the session was rewound since",
    ", mais la session est revenue en arrière depuis",
    "，但之后会话回退过",
]);
pub(super) const STALE_ONE: Phrase =
    Phrase([", but 1 file changed since", ", mais 1 fichier a changé depuis", "，但之后改动了 1 个文件"]);
pub(super) const STALE: Phrase =
    Phrase([", but {} files changed since", ", mais {} fichiers ont changé depuis", "，但之后改动了 {} 个文件"]);
pub(super) const BRANCH: Phrase = Phrase(["branch {}", "branche {}", "分支 {}"]);
pub(super) const PLAN: Phrase = Phrase(["plan in {}", "plan dans {}", "计划文件 {}"]);
pub(super) const COMMIT: Phrase = Phrase(["commit {}", "commit {}", "提交 {}"]);
pub(super) const PUSHED: Phrase = Phrase([" (pushed)", " (poussé)", "（已推送）"]);
pub(super) const STARTED: Phrase = Phrase([" (in progress)", " (en cours)", "（进行中）"]);
pub(super) const AGED: Phrase = Phrase([
    " (last updated {} messages ago, may be done)",
    " (mise à jour il y a {} messages, peut-être finie)",
    "（{} 条消息之前更新，可能已完成）",
]);
pub(super) const RULE_GOES_ON: Phrase = Phrase([
    "[cut here: read the file for the rest]",
    "[coupé ici : lis le fichier pour la suite]",
    "[此处截断：其余内容请读取该文件]",
]);

// Openings and closings.
pub(super) const SUMMARY_CLOSING: Phrase = Phrase([
    "Keep these facts, and decisions with their reasons. Drop raw file contents, abandoned leads and successful output.",
    "Garde ces faits, et les décisions avec leurs raisons. Écarte le contenu brut des fichiers, les pistes abandonnées et les sorties sans erreur.",
    "保留以上事实，以及各项决定和理由。丢弃文件原文、已放弃的思路和成功的输出。",
]);
pub(super) const STEERING_OPENING: Phrase = Phrase([
    "Facts from the whole transcript, for the summary:",
    "Faits tirés de toute la transcription, pour le résumé :",
    "以下事实取自完整的会话记录，供摘要使用：",
]);
pub(super) const CHECKPOINT_OPENING: Phrase = Phrase([
    "Checkpoint before compacting. The transcript shows this:",
    "Point d'étape avant le compactage. Voici ce que montre la transcription :",
    "压缩前的检查点。会话记录显示：",
]);
pub(super) const CHECKPOINT_CLOSING: Phrase = Phrase([
    "Without using tools, correct anything above that is wrong. Then ",
    "Sans utiliser d'outil, corrige ce qui est faux ci-dessus. Puis ",
    "不要调用工具。先更正上面的错误，然后",
]);
pub(super) const NOTES_REQUEST: Phrase = Phrase([
    "write what only you know, in under 250 words between {} and {}: decisions and their reasons, abandoned leads, and the next step.",
    "écris ce que toi seul sais, en moins de 250 mots entre {} et {} : les décisions et leurs raisons, les pistes abandonnées et la prochaine étape.",
    "在 {} 和 {} 之间用不超过 400 字写下只有你知道的内容：各项决定及理由、已放弃的思路、下一步。",
]);
pub(super) const NOTES_SOON: Phrase = Phrase([
    "ctxplan: this conversation will be compacted soon, and the user has asked for a checkpoint first. In your next message, {} Then carry on with the work.",
    "ctxplan : cette conversation sera bientôt compactée, et l'utilisateur veut d'abord un point d'étape. Dans ton prochain message, {} Reprends ensuite le travail.",
    "ctxplan：本对话即将被压缩，用户要求先留下检查点。请在下一条消息中，{}然后继续工作。",
]);
pub(super) const OPENER_OPENING: Phrase = Phrase([
    "This continues an earlier session. Its state:",
    "Ceci est la suite d'une session précédente. Son état :",
    "这是上一个会话的延续，当时的状态如下：",
]);
pub(super) const OPENER_CLOSING: Phrase = Phrase([
    "Read only the files that you need. Say what you take the next step to be, then go on.",
    "Ne lis que les fichiers nécessaires. Dis quelle est selon toi la prochaine étape, puis continue.",
    "只读取需要的文件。先说明你认为的下一步，然后继续。",
]);
pub(super) const RESTORE_OPENING: Phrase = Phrase([
    "The conversation was just compacted. ctxplan restores this from the transcript:",
    "La conversation vient d'être compactée. ctxplan rétablit ceci d'après la transcription :",
    "对话刚被压缩。ctxplan 根据会话记录恢复以下内容：",
]);
pub(super) const PLAN_OPENING: Phrase = Phrase([
    "The context was cleared for the plan. ctxplan restores this from the session that made it:",
    "Le contexte a été vidé pour le plan. ctxplan rétablit ceci d'après la session qui l'a établi :",
    "上下文已为执行计划而清空。ctxplan 根据制定该计划的会话恢复以下内容：",
]);
pub(super) const RECALL: Phrase = Phrase([
    "For a detail that is missing here, run `ctxplan recall \"WORDS\" {}`. `line:N` in place of the words gives that line whole.",
    "Pour un détail qui manque ici, lance `ctxplan recall \"MOTS\" {}`. `line:N` à la place des mots donne cette ligne en entier.",
    "如需此处没有的细节，运行 `ctxplan recall \"关键词\" {}`。把关键词换成 `line:N` 可查看该行全文。",
]);

// For CLAUDE.md, and the prompts of the diagnosis.
pub(super) const SECTION: Phrase = Phrase([
    "When summarising this conversation:\n- Keep the user's constraints word for word, and decisions with their reasons.\n- Keep the files changed, the exact test command{} with its last result, open tasks and the last request.\n- Say what is finished or called off, so that it is not redone.\n- Drop raw file contents, abandoned leads and successful output.",
    "En résumant cette conversation :\n- Garde mot pour mot les contraintes de l'utilisateur, et les décisions avec leurs raisons.\n- Garde les fichiers modifiés, la commande de test exacte{} et son dernier résultat, les tâches ouvertes et la dernière demande.\n- Indique ce qui est terminé ou annulé, pour ne pas le refaire.\n- Écarte le contenu brut des fichiers, les pistes abandonnées et les sorties sans erreur.",
    "总结本对话时：\n- 逐字保留用户的约束，并保留各项决定和理由。\n- 保留修改过的文件、确切的测试命令{}及其最近结果、未完成的任务和最近的请求。\n- 写明已完成或已取消的事项，以免重做。\n- 丢弃文件原文、已放弃的思路和成功的输出。",
]);
pub(super) const PRUNE: Phrase = Phrase([
    "The largest things in your context are {}. Without using tools, list those that the remaining work no longer needs, and for each of the others the one fact to keep.",
    "Les plus gros éléments de ton contexte sont {}. Sans utiliser d'outil, liste ceux dont la suite du travail n'a plus besoin et, pour chacun des autres, le seul fait à retenir.",
    "你的上下文中最大的内容是 {}。不要调用工具，列出后续工作不再需要的项，并为其余每一项写出唯一需要保留的事实。",
]);
pub(super) const REREADS: Phrase = Phrase([
    "You have read these more than once: {}. Use what is already in context. If a file has changed, search it and read only the lines that you need.",
    "Tu as lu ces fichiers plusieurs fois : {}. Sers-toi de ce qui est déjà dans le contexte. Si un fichier a changé, fais-y une recherche et ne lis que les lignes utiles.",
    "这些文件你已读过不止一次：{}。请使用上下文中已有的内容。如果文件有变动，先搜索，再只读取需要的行。",
]);
pub(super) const DELEGATE: Phrase = Phrase([
    "Give any further exploration of {} to a subagent. Have it report in under 300 words, with paths and line numbers and no file contents. Read yourself only what you will edit.",
    "Confie à un sous-agent toute nouvelle exploration de {}. Qu'il réponde en moins de 300 mots, avec chemins et numéros de ligne, sans contenu de fichier. Ne lis toi-même que ce que tu vas modifier.",
    "把对 {} 的后续探索交给子代理。让它在 500 字以内汇报，给出路径和行号，不要附文件内容。你自己只读取要修改的部分。",
]);
pub(super) const THE_CODE: Phrase = Phrase(["the code", "la base de code", "代码库"]);
